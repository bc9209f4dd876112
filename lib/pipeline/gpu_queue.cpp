// Three streams, which events join for each pair:
//
//     upload     | pair 2 |                     | pair 3 |
//     compute      pair 1   | pair 2: match, depth, overlay | pair 3
//     download              | pair 1 |                      | pair 2 |
//
// Each pair in flight has a slot, with its own copy of the images and its own outputs on the
// device. A slot is used again only after the host has waited for its last event, so no stream has
// to wait before it overwrites a buffer.
#include "lib/pipeline/gpu_queue.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <map>
#include <thread>

#include "kernels/overlay/overlay.h"
#include "lib/matcher/cuda/runtime.h"
#include "lib/pipeline/overlay/colour_scale.h"

namespace cstereo {
namespace pipeline {
namespace {

using cuda::check;
using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;
using HostMemory = GpuSetup::HostMemory;

constexpr const char *kUpload = "upload", *kDownload = "download";

// The host sleeps while it waits for such an event. Otherwise the driver spins.
constexpr unsigned kSleeping = cudaEventBlockingSync | cudaEventDisableTiming;

std::size_t padded(std::size_t bytes) {
  constexpr std::size_t kUnit = 16 * kernels::kOverlayAlignment;
  return (bytes + kUnit - 1) / kUnit * kUnit;
}

std::size_t row_bytes_of(const InputImage& image) {
  return static_cast<std::size_t>(image.width) * bytes_per_pixel(image.format);
}

std::size_t packed_bytes_of(const InputImage& image) {
  return row_bytes_of(image) * image.height;
}

InputImage packed_like(const InputImage& image, const void* data, Memory memory) {
  return {data, image.format, image.width, image.height, 0, memory};
}

// The CPU would crash on a device pointer, so the mark is checked.
bool is_on_host(const InputImage& image, int side) {
  if (image.memory == Memory::Device) return false;
  cuda::require_host_memory(image.data, side == 0 ? "the left image" : "the right image", kUpload);
  return true;
}

void pack(const InputImage& image, char* to) {
  const std::size_t row_bytes = row_bytes_of(image);
  const auto* const from = static_cast<const char*>(image.data);
  const int rows_at_once = image.pitch_bytes == row_bytes ? image.height : 1;
  for (int y = 0; y < image.height; y += rows_at_once) {
    std::memcpy(to + y * row_bytes, from + y * image.pitch_bytes, row_bytes * rows_at_once);
  }
}

// The driver finds the direction, and takes the memory of another context too, such as a decoder's.
void pack_from_device(const InputImage& image, char* to, cudaStream_t stream) {
  const std::size_t row_bytes = row_bytes_of(image);
  check(cudaMemcpy2DAsync(to, row_bytes, image.data, image.pitch_bytes, row_bytes, image.height,
                          cudaMemcpyDefault, stream),
        kUpload);
}

/// Memory that grows to the most that is asked of it, and then forgets what it held.
template <Memory kWhere>
class Block {
 public:
  char* reserve(std::size_t bytes) {
    if (bytes > bytes_) {
      bytes_ = 0;
      data_ = nullptr;
      data_ = kWhere == Memory::Host ? allocate_page_locked(bytes) : on_device(padded(bytes));
      bytes_ = bytes;
    }
    return static_cast<char*>(data_.get());
  }

 private:
  static std::shared_ptr<void> on_device(std::size_t bytes) {
    const auto arena = std::make_shared<cuda::Arena>();
    return {arena, arena->array<char>(bytes)};
  }

  std::shared_ptr<void> data_;
  std::size_t bytes_ = 0;
};

struct Download {
  void* to;
  const void* from;
  std::size_t bytes;
  bool page_locked;  ///< If not, the copy makes the host wait, and so is left until it does anyway.
};

struct Slot {
  Block<Memory::Host> staged[2];
  Block<Memory::Device> images[2], colours;
  std::map<Frame::Output, Block<Memory::Device>> outputs;
  paint::ColourScale scale;
  std::vector<Download> downloads;

  cuda::OwnedEvent uploaded = cuda::make_event(cudaEventDisableTiming);
  cuda::OwnedEvent matched = cuda::make_event(cudaEventDisableTiming);
  cuda::OwnedEvent begun = cuda::make_event(), computed = cuda::make_event();
  cuda::OwnedEvent done = cuda::make_event(kSleeping);
  Clock::time_point queued;
};

HostMemory host_memory_of_device() {
  if (cuda::device_attribute(cudaDevAttrIntegrated) == 0) return HostMemory::Separate;
  return cuda::architecture() >= 72 ? HostMemory::Shared : HostMemory::Uncached;
}

class CudaQueue : public GpuQueue {
 public:
  explicit CudaQueue(const GpuSetup& setup) : setup_(setup) {
    if (setup.host_memory == HostMemory::AsItIs) setup_.host_memory = host_memory_of_device();
    if (setup.observer != nullptr) upload_ = compute_ = download_ = setup.observed_stream;
  }

  ~CudaQueue() override { drain(); }

  // Uncached memory is slow to read twice, so it holds only what programs copy out in one pass.
  unsigned page_locked_outputs() const override {
    const unsigned read_once = Frame::kOverlay | Frame::kPoints | Frame::kScan;
    if (setup_.host_memory == HostMemory::Uncached) return read_once;
    return read_once | Frame::kDisparity | Frame::kConfidence | Frame::kLeft | Frame::kRight |
           Frame::kDepthM | Frame::kDepthMm;
  }

  void start(DepthMatcher& matcher, const TimedPair& pair, const FrameImages& images,
             const OverlayStyle& style) override {
    const cuda::DeviceScope scope(device_);
    const Clock::time_point called = Clock::now();
    if (in_flight_ == slots_.size()) slots_.emplace_back(new Slot);
    Slot& slot = *slots_[in_flight_];
    try {
      run(slot, matcher, pair, images, style);
    } catch (...) {
      drain();
      slot.scale = paint::ColourScale();  // Its colours may not have been uploaded.
      throw;
    }
    ++in_flight_;
    slot.queued = Clock::now();
    start_time_.add(slot.queued - called);
  }

  void wait() override {
    const cuda::DeviceScope scope(device_);
    std::rotate(slots_.begin(), slots_.begin() + 1, slots_.begin() + in_flight_);
    const Slot& slot = *slots_[--in_flight_];
    check(cudaEventSynchronize(slot.done.get()), "matching");
    note_times(slot);
    for (const Download& copy : slot.downloads) {
      if (copy.page_locked) continue;
      download(copy, on_demand_.get());
      check(cudaStreamSynchronize(on_demand_.get()), kDownload);
    }
  }

  // CUDA has no wait with a time limit, so the end is foretold from the pairs before.
  bool wait_until_nearly_done() override {
    const Slot& slot = *slots_.front();
    const Clock::duration lead = compute_time_.usual() / 4 + start_time_.usual();
    std::this_thread::sleep_until(std::max(slot.queued, last_end_) + compute_time_.usual() - lead);
    const bool running = cudaEventQuery(slot.done.get()) == cudaErrorNotReady;
    cudaGetLastError();  // wait() reports a failure.
    return running;
  }

  TimedPair rows_on_host(const TimedPair& pair, int step) override {
    const cuda::DeviceScope scope(device_);
    TimedPair rows = pair;
    InputImage* const images[] = {&rows.left, &rows.right};
    bool copied = false;
    for (int side = 0; side < 2; ++side) {
      InputImage& image = *images[side];
      if (is_on_host(image, side)) continue;
      image.height = rules::divide_up(image.height, step);
      image.pitch_bytes *= step;
      char* const to = rows_[side].reserve(packed_bytes_of(image));
      pack_from_device(image, to, on_demand_.get());
      image = packed_like(image, to, Memory::Host);
      copied = true;
    }
    if (!copied) return rows;
    check(cudaEventRecord(rows_copied_.get(), on_demand_.get()), kDownload);
    check(cudaEventSynchronize(rows_copied_.get()), kDownload);
    return rows;
  }

 private:
  /// The lesser of the last two, as a pair that allocates takes far longer than the next.
  class RecentTime {
   public:
    void add(Clock::duration time) {
      before_ = last_;
      last_ = time;
    }
    Clock::duration usual() const { return std::min(before_, last_); }

   private:
    Clock::duration before_{0}, last_{0};
  };

  void run(Slot& slot, DepthMatcher& matcher, const TimedPair& pair, const FrameImages& images,
           const OverlayStyle& style) {
    const bool paints = !images.overlay.empty();
    const bool reads_once = !matcher.matcher().options().rectification && images.points.empty();
    const std::uint32_t* const colours = paints ? upload_colours(slot, style) : nullptr;
    const TimedPair on_gpu = upload(slot, pair, reads_once);
    stage_done("copy and upload");
    join(upload_, slot.uploaded, compute_);

    const FrameImages made = targets_of(slot, images, matcher.geometry(), style);
    check(cudaEventRecord(slot.begun.get(), compute_), "matching");
    MatcherAccess::enqueue(
        matcher, {on_gpu.left, on_gpu.right, made, nullptr, nullptr, made.navigation}, compute_);
    join(compute_, slot.matched, download_);
    if (paints) {
      rules::Overlay rule = slot.scale.rule(style, made.disparity, made.left);
      rule.blend.colours = colours;
      check(kernels::paint_overlay(rule, made.overlay.data, compute_), "overlay");
      stage_done("overlay");
    }

    // The other outputs come down while the overlay is painted.
    const auto download_where = [&](bool is_overlay) {
      for (const Download& copy : slot.downloads) {
        const bool wanted = (copy.to == images.overlay.data) == is_overlay;
        if (wanted && copy.page_locked) download(copy, download_);
      }
    };
    download_where(false);
    join(compute_, slot.computed, download_);
    download_where(true);
    stage_done(kDownload);
    check(cudaEventRecord(slot.done.get(), download_), kDownload);
  }

  // A frame that holds both images, interleaved or side by side, is copied in one piece.
  TimedPair upload(Slot& slot, TimedPair pair, bool reads_once) {
    InputImage &left = pair.left, &right = pair.right;
    const std::size_t row_bytes = row_bytes_of(left);
    const bool same_rows = left.pitch_bytes == right.pitch_bytes &&
                           row_bytes == row_bytes_of(right) && left.memory == right.memory;
    if (same_rows && left.data == right.data) {
      left = upload(slot, 0, left, reads_once);
      right = packed_like(right, left.data, Memory::Device);
    } else if (same_rows && left.format == right.format && left.pitch_bytes >= 2 * row_bytes &&
               static_cast<const char*>(left.data) + row_bytes == right.data) {
      const int width = left.width;
      left.width *= 2;
      const InputImage frame = upload(slot, 0, left, reads_once);
      left = frame.crop({0, 0, width, frame.height});
      right = frame.crop({width, 0, width, frame.height});
    } else {
      left = upload(slot, 0, left, reads_once);
      right = upload(slot, 1, right, reads_once);
    }
    return pair;
  }

  // The GPU does not cache mapped memory, so it reads in place only what it reads once.
  InputImage upload(Slot& slot, int side, const InputImage& image, bool reads_once) {
    const std::size_t bytes = packed_bytes_of(image);
    if (!is_on_host(image, side)) {
      char* const to = slot.images[side].reserve(bytes);
      pack_from_device(image, to, upload_);
      return packed_like(image, to, Memory::Device);
    }
    char* const staged = slot.staged[side].reserve(bytes);
    const Clock::time_point before = Clock::now();
    pack(image, staged);
    if (setup_.input_copy_ms) *setup_.input_copy_ms += Milliseconds(Clock::now() - before).count();
    if (integrated() && reads_once && image.format == PixelFormat::Grey8 && image.width % 4 == 0) {
      return packed_like(image, cuda::device_address(staged, kUpload), Memory::Device);
    }
    char* const to = slot.images[side].reserve(bytes);
    check(cudaMemcpyAsync(to, staged, bytes, cudaMemcpyHostToDevice, upload_), kUpload);
    return packed_like(image, to, Memory::Device);
  }

  const std::uint32_t* upload_colours(Slot& slot, const OverlayStyle& style) {
    const bool changed = slot.scale.fit(style);
    const std::vector<std::uint32_t>& colours = slot.scale.colours();
    const std::size_t bytes = colours.size() * sizeof colours[0];
    void* const to = slot.colours.reserve(bytes);
    if (changed) {
      check(cudaMemcpyAsync(to, colours.data(), bytes, cudaMemcpyHostToDevice, upload_), kUpload);
    }
    return static_cast<const std::uint32_t*>(to);
  }

  // Where the kernels write each output, and the downloads that must follow.
  FrameImages targets_of(Slot& slot, const FrameImages& wanted, const RectifiedGeometry& size,
                         const OverlayStyle& style) {
    slot.downloads.clear();
    const bool in_place = integrated();  // For those that no kernel reads back.
    FrameImages made;
    made.disparity = target_of(slot, Frame::kDisparity, wanted.disparity, false);
    made.left = target_of(slot, Frame::kLeft, wanted.left, false);
    made.right = target_of(slot, Frame::kRight, wanted.right, false);
    made.confidence = target_of(slot, Frame::kConfidence, wanted.confidence, in_place);
    made.navigation = wanted.navigation;
    made.navigation.result = target_of(slot, Frame::kScan, wanted.navigation.result, in_place);
    made.depth_m = target_of(slot, Frame::kDepthM, wanted.depth_m, in_place);
    made.depth_mm = target_of(slot, Frame::kDepthMm, wanted.depth_mm, in_place);
    made.points = target_of(slot, Frame::kPoints, wanted.points, in_place);
    made.overlay = target_of(slot, Frame::kOverlay, wanted.overlay, in_place);
    if (made.overlay.empty()) return made;
    made.disparity = on_device<Disparity>(slot, Frame::kDisparity, size.width, size.height);
    if (!style.map_only) {
      made.left = on_device<std::uint8_t>(slot, Frame::kLeft, size.width, size.height);
    }
    return made;
  }

  template <typename Pixel>
  static ImageView<Pixel> on_device(Slot& slot, Frame::Output output, int width, int height) {
    void* const data = slot.outputs[output].reserve(sizeof(Pixel) * width * height);
    return {static_cast<Pixel*>(data), width, height, 0, Memory::Device};
  }

  template <typename Pixel>
  static ImageView<Pixel> target_of(Slot& slot, Frame::Output output, const ImageView<Pixel>& view,
                                    bool in_place) {
    if (view.empty()) return view;
    void* const mapped = cuda::device_address(view.data, kDownload);
    if (in_place && mapped != nullptr) {
      return {static_cast<Pixel*>(mapped), view.width, view.height, 0, Memory::Device};
    }
    const ImageView<Pixel> own = on_device<Pixel>(slot, output, view.width, view.height);
    slot.downloads.push_back(
        {view.data, own.data, view.pitch_bytes * view.height, mapped != nullptr});
    return own;
  }

  static void download(const Download& copy, cudaStream_t stream) {
    check(cudaMemcpyAsync(copy.to, copy.from, copy.bytes, cudaMemcpyDeviceToHost, stream),
          kDownload);
  }

  // What `later` is given from now on waits for what `earlier` has been given.
  static void join(cudaStream_t earlier, const cuda::OwnedEvent& event, cudaStream_t later) {
    check(cudaEventRecord(event.get(), earlier), "matching");
    check(cudaStreamWaitEvent(later, event.get(), 0), "matching");
  }

  void note_times(const Slot& slot) {
    float computed_ms = 0;
    check(cudaEventElapsedTime(&computed_ms, slot.begun.get(), slot.computed.get()), "matching");
    const auto computed = std::chrono::duration_cast<Clock::duration>(Milliseconds(computed_ms));
    compute_time_.add(computed);
    last_end_ = std::min(Clock::now(), std::max(slot.queued, last_end_) + computed);
  }

  void stage_done(const char* name) const {
    if (setup_.observer != nullptr) setup_.observer->stage_done(name);
  }

  bool integrated() const { return setup_.host_memory != HostMemory::Separate; }

  void drain() const {
    for (cudaStream_t stream : {upload_, compute_, download_}) cudaStreamSynchronize(stream);
  }

  GpuSetup setup_;
  const int device_ = current_cuda_device();
  const cuda::OwnedStream own_upload_ = cuda::make_stream(), own_compute_ = cuda::make_stream(),
                          own_download_ = cuda::make_stream();
  cudaStream_t upload_ = own_upload_.get(), compute_ = own_compute_.get(),
               download_ = own_download_.get();

  // For copies that the host waits for, which must not queue behind a later pair's.
  const cuda::OwnedStream on_demand_ = cuda::make_stream();
  const cuda::OwnedEvent rows_copied_ = cuda::make_event(kSleeping);
  Block<Memory::Host> rows_[2];

  std::vector<std::unique_ptr<Slot>> slots_;  // Those in flight come first, oldest first.
  std::size_t in_flight_ = 0;
  RecentTime start_time_, compute_time_;
  Clock::time_point last_end_;  // Of the kernels of the last pair that was waited for.
};

}  // namespace

std::unique_ptr<GpuQueue> make_gpu_queue(const GpuSetup& setup) {
  return std::unique_ptr<GpuQueue>(new CudaQueue(setup));
}

std::shared_ptr<void> allocate_page_locked(std::size_t bytes) {
  return cuda::make_pinned(padded(bytes));
}

}  // namespace pipeline
}  // namespace cstereo
