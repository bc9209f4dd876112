#include "lib/matcher/cuda/runtime.h"

#include <cstring>
#include <string>

#include "lib/matcher/cuda/device.h"

namespace cstereo {
namespace cuda {

void check(cudaError_t status, const char* stage) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // It is reported here, so the caller's next check should not see it.
  throw CudaError(std::string("CUDA failed in ") + stage + ": " + cudaGetErrorString(status));
}

namespace {

cudaPointerAttributes attributes_of(const void* pointer, const char* stage) {
  cudaPointerAttributes attributes;
  const cudaError_t status = cudaPointerGetAttributes(&attributes, pointer);
  // Plain host memory is an invalid value before CUDA 11, and has no device address after.
  if (status == cudaErrorInvalidValue) {
    cudaGetLastError();
    return cudaPointerAttributes();
  }
  check(status, stage);
  return attributes;
}

}  // namespace

void* device_address(const void* pointer, const char* stage) {
  return attributes_of(pointer, stage).devicePointer;
}

void require_host_memory(const void* pointer, const char* what, const char* stage) {
  const cudaPointerAttributes attributes = attributes_of(pointer, stage);
  if (attributes.devicePointer == nullptr || attributes.hostPointer != nullptr) return;
  throw CudaError(std::string(stage) + ": " + what +
                  " is marked as host memory, but its pointer is a device pointer");
}

void require_device_memory(const void* pointer, const char* what, const char* stage) {
  if (device_address(pointer, stage) != nullptr) return;
  throw CudaError(std::string(stage) + ": " + what +
                  " is marked as device memory, but its pointer is a host pointer");
}

int device_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, current_cuda_device()), "set-up");
  return value;
}

int architecture() {
  return 10 * device_attribute(cudaDevAttrComputeCapabilityMajor) +
         device_attribute(cudaDevAttrComputeCapabilityMinor);
}

// Setting the device that is current already would replace the caller's context by the primary one.
DeviceScope::DeviceScope(int device) : device_(device), earlier_(current_cuda_device()) {
  if (earlier_ != device_) check(cudaSetDevice(device_), "set-up");
}

DeviceScope::~DeviceScope() {
  if (earlier_ != device_) cudaSetDevice(earlier_);
}

OwnedStream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "set-up");
  return OwnedStream(stream);
}

OwnedEvent make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "set-up");
  return OwnedEvent(event);
}

PinnedBlock make_pinned(std::size_t bytes) {
  void* block = nullptr;
  check(cudaHostAlloc(&block, bytes, cudaHostAllocMapped), "allocation");
  return PinnedBlock(block);
}

void* Suballocator::allocate(std::uint64_t bytes) {
  constexpr std::uint64_t kAlignment = 512;  // As cudaMalloc's.
  void* const part = block_ != nullptr ? block_ + bytes_ : nullptr;
  bytes_ += (bytes + kAlignment - 1) / kAlignment * kAlignment;
  return part;
}

void* Arena::allocate(std::uint64_t bytes) {
  static char nowhere;
  if (only_counts_) {
    bytes_ += bytes;
    return &nowhere;
  }
  void* block = nullptr;
  const bool addressable = static_cast<std::size_t>(bytes) == bytes;
  const cudaError_t status = addressable ? cudaMalloc(&block, bytes) : cudaErrorMemoryAllocation;
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw DeviceFull("the GPU has no room for " + std::to_string((bytes >> 20) + 1) + " MiB more");
  }
  check(status, "allocation");
  blocks_.emplace_back(block);
  bytes_ += bytes;
  return block;
}

void Arena::upload(void* to, const void* from, std::size_t bytes) {
  const OwnedStream stream = make_stream();
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream.get()), "set-up");
  check(cudaStreamSynchronize(stream.get()), "set-up");
}

Texture::Texture(const rules::Grey& image) {
  cudaResourceDesc resource;
  std::memset(&resource, 0, sizeof resource);
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D.devPtr = const_cast<std::uint8_t*>(image.data);
  resource.res.pitch2D.desc = cudaCreateChannelDesc<unsigned char>();
  resource.res.pitch2D.width = image.width;
  resource.res.pitch2D.height = image.height;
  resource.res.pitch2D.pitchInBytes = image.stride;
  cudaTextureDesc sampling;
  std::memset(&sampling, 0, sizeof sampling);
  sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
  sampling.filterMode = cudaFilterModePoint;
  sampling.readMode = cudaReadModeElementType;
  check(cudaCreateTextureObject(&object_, &resource, &sampling, nullptr), "texture set-up");
}

Texture::~Texture() {
  if (object_ != 0) cudaDestroyTextureObject(object_);
}

bool Texture::can_bind(const rules::Grey& image) {
  const auto address = reinterpret_cast<std::uintptr_t>(image.data);
  return address % device_attribute(cudaDevAttrTextureAlignment) == 0 &&
         image.stride % device_attribute(cudaDevAttrTexturePitchAlignment) == 0;
}

}  // namespace cuda
}  // namespace cstereo
