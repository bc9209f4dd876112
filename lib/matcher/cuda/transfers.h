// How images reach the GPU, and how results come back.
//
// A GPU that shares the host's memory can use page-locked images where they are. It does not cache
// them, so that beats a copy only for an image that the kernels touch once.
#pragma once

#include <map>
#include <vector>

#include "lib/matcher/cuda/runtime.h"
#include "lib/matcher/engine_setup.h"
#include "lib/matcher/outputs.h"

namespace cstereo {
namespace cuda {

/// The setup's, or else that of the current device. It is never AsItIs.
HostMemory host_memory_of(const EngineSetup& setup);

/// Device or page-locked memory that grows to the most that is asked of it, and then forgets what
/// it held.
class Buffer {
 public:
  explicit Buffer(Memory where = Memory::Device) : where_(where) {}
  char* reserve(std::size_t bytes);
  std::size_t bytes() const { return bytes_; }

 private:
  Memory where_;
  std::shared_ptr<void> data_;
  std::size_t bytes_ = 0;
};

/// False for an image on the device. The CPU would crash on a device pointer, so this throws
/// CudaError, naming `what`, for one that is marked as the host's.
bool is_on_host(const InputImage& image, const char* what);

/// Queues a copy of an image to `to`, with packed rows, and returns its view there.
InputImage queue_copy(const InputImage& image, char* to, Memory where, cudaStream_t stream);

/// The copies of one pair and of its results, and their memory. It may serve the next pair once
/// those have run, or if the next pair's are queued behind them.
class Transfers {
 public:
  enum class Inputs {
    Lent,  ///< The caller's images last until the stream has run.
    /// Host images are free when upload() returns. Device images are copied too, as they may
    /// belong to another context, such as a decoder's.
    Copied,
  };

  Transfers(const EngineSetup& setup, Inputs inputs);

  /// Queues the copies, and turns the views into those that kernels read. Two views of one
  /// side-by-side or interleaved frame travel as one. The chroma travels only `for_colour`.
  void upload(InputImage& left, InputImage& right, bool for_remap, bool for_colour,
              cudaStream_t stream);

  /// For each_output: turns a view into the one that kernels write, and notes its download.
  struct Redirect {
    Transfers& transfers;
    unsigned read_back;

    template <typename Pixel>
    void operator()(const OutputKind& kind, ImageView<Pixel>& view) const {
      if (view.empty()) return;
      const Bytes made = transfers.target_of(
          kind.bit, (kind.bit & read_back) == 0,
          {reinterpret_cast<char*>(view.data), static_cast<int>(view.width * sizeof(Pixel)),
           view.height, view.pitch_bytes, view.memory});
      view = {reinterpret_cast<Pixel*>(made.data), view.width, view.height, made.pitch_bytes,
              Memory::Device};
    }
  };

  /// Begins a pair's outputs. `read_back` has the bits of those that kernels also read.
  Redirect redirect_outputs(unsigned read_back) {
    downloads_.clear();
    return {*this, read_back};
  }

  /// A packed image on the device, for an output that only other kernels need.
  template <typename Pixel>
  ImageView<Pixel> room_for(unsigned output, int width, int height) {
    void* const data = outputs_[output].reserve(sizeof(Pixel) * width * height);
    return {static_cast<Pixel*>(data), width, height, 0, Memory::Device};
  }

  /// The bits of the downloads to memory that is not page-locked, which make the host wait.
  unsigned pageable_outputs() const;

  /// Queues the downloads of the outputs that have these bits.
  void download(unsigned outputs, cudaStream_t stream) const;

  std::uint64_t device_bytes() const;

 private:
  using Bytes = ImageView<char>;  ///< Its width is that of a row in bytes.

  struct Download {
    unsigned output;
    Bytes from, to;
    bool pageable;
  };

  enum Room { kLeft, kRight, kU, kV, kRooms };

  void check_place(const InputImage& image, const char* what) const;
  Chroma bring_chroma(const InputImage& left, const InputImage& right, cudaStream_t stream);
  /// Into `room` and the next one.
  void bring_both(InputImage& a, InputImage& b, int room, bool read_once, cudaStream_t stream);
  InputImage bring(InputImage image, int room, bool read_once, cudaStream_t stream);
  Bytes target_of(unsigned output, bool written_once, const Bytes& wanted);

  Inputs inputs_;
  bool integrated_;
  double* input_copy_ms_;
  std::vector<Buffer> staged_ = std::vector<Buffer>(kRooms, Buffer(Memory::Host));
  std::vector<Buffer> images_ = std::vector<Buffer>(kRooms, Buffer());
  std::map<unsigned, Buffer> outputs_;
  std::vector<Download> downloads_;
};

}  // namespace cuda
}  // namespace cstereo
