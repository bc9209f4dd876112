// CUDA's resources with owners, and its errors as exceptions.
#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <type_traits>
#include <vector>

#include "cstereo/image.h"
#include "kernels/rules/plane.h"

namespace cstereo {
namespace cuda {

/// Throws CudaError, naming the stage, unless `status` is success.
void check(cudaError_t status, const char* stage);

/// Where kernels reach `pointer`; null for host memory that is not mapped for them.
void* device_address(const void* pointer, const char* stage);

/// Throws CudaError if a kernel could not reach `pointer`: it would spoil the whole context.
void require_device_memory(const void* pointer, const char* what, const char* stage);

/// Throws CudaError for device memory, since a copy in the wrong direction is undefined.
void require_host_memory(const void* pointer, const char* what, const char* stage);

/// Of the current device.
int device_attribute(cudaDeviceAttr attribute);
int architecture();  ///< 62 for sm_62.

/// Makes a device current, and the earlier one again when it ends.
class DeviceScope {
 public:
  explicit DeviceScope(int device);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  int device_, earlier_;
};

/// Owns a CUDA handle that is a pointer.
template <typename Handle, cudaError_t (*Destroy)(Handle)>
struct Destroyer {
  void operator()(Handle handle) const { Destroy(handle); }
};
template <typename Handle, cudaError_t (*Destroy)(Handle)>
using Owned =
    std::unique_ptr<typename std::remove_pointer<Handle>::type, Destroyer<Handle, Destroy>>;

using OwnedStream = Owned<cudaStream_t, cudaStreamDestroy>;
using OwnedEvent = Owned<cudaEvent_t, cudaEventDestroy>;

/// A stream that does not wait for the default one.
OwnedStream make_stream();
OwnedEvent make_event(unsigned flags = cudaEventDefault);

/// Page-locked host memory, which copies reach without waiting.
using PinnedBlock = Owned<void*, cudaFreeHost>;
PinnedBlock make_pinned(std::size_t bytes);

/// Hands out device memory.
class Allocator {
 public:
  virtual ~Allocator() = default;

  template <typename T>
  T* array(std::uint64_t count) {
    return static_cast<T*>(allocate(count * sizeof(T)));
  }

  /// Rows start on 32 pixels, which suits both textures and warps.
  template <typename T>
  rules::Plane<T> plane(int width, int height) {
    const int stride = rules::round_up(width, 32);
    return {array<T>(static_cast<std::uint64_t>(stride) * height), width, height, stride};
  }

  /// With packed rows.
  template <typename T>
  ImageView<T> image(int width, int height) {
    return {array<T>(static_cast<std::uint64_t>(width) * height), width, height, 0, Memory::Device};
  }

  std::uint64_t bytes() const { return bytes_; }

 protected:
  virtual void* allocate(std::uint64_t bytes) = 0;
  std::uint64_t bytes_ = 0;
};

/// Owns what it allocates, and frees it all together.
class Arena : public Allocator {
 public:
  /// One that only counts allocates and uploads nothing, and its pointers lead nowhere.
  explicit Arena(bool only_counts = false) : only_counts_(only_counts) {}
  bool only_counts() const { return only_counts_; }

  /// A copy of host values, which is complete when this returns.
  template <typename T>
  T* copy_of(const T* values, std::size_t count) {
    T* const copy = array<T>(count);
    if (!only_counts_) upload(copy, values, count * sizeof(T));
    return copy;
  }

 private:
  void* allocate(std::uint64_t bytes) override;
  static void upload(void* to, const void* from, std::size_t bytes);

  std::vector<Owned<void*, cudaFree>> blocks_;
  bool only_counts_;
};

/// Divides a block that someone else owns. Without a block it only counts how large one must be.
class Suballocator : public Allocator {
 public:
  explicit Suballocator(std::uint8_t* block) : block_(block) {}

 private:
  void* allocate(std::uint64_t bytes) override;
  std::uint8_t* block_;
};

/// An unfiltered texture of an 8-bit image, which repeats its edges outward.
class Texture {
 public:
  Texture() = default;
  explicit Texture(const rules::Grey& image);
  Texture(Texture&& other) noexcept { std::swap(object_, other.object_); }
  Texture& operator=(Texture&& other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Texture();

  /// Whether the image's address and pitch are aligned as the device requires.
  static bool can_bind(const rules::Grey& image);

  cudaTextureObject_t get() const { return object_; }

 private:
  cudaTextureObject_t object_ = 0;
};

}  // namespace cuda
}  // namespace cstereo
