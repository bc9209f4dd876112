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
#include <thread>

#include "lib/matcher/cuda/device.h"
#include "lib/pipeline/overlay/device.h"
#include "lib/pipeline/overlay/under.h"

namespace cstereo {
namespace pipeline {
namespace {

using cuda::check;
using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr const char* kDownload = "download";

// The host sleeps while it waits for such an event. Otherwise the driver spins.
constexpr unsigned kSleeping = cudaEventBlockingSync | cudaEventDisableTiming;

struct Slot {
  explicit Slot(const EngineSetup& setup) : transfers(setup, cuda::Transfers::Inputs::Copied) {}

  cuda::Transfers transfers;
  paint::DevicePainter painter;

  cuda::OwnedEvent uploaded = cuda::make_event(cudaEventDisableTiming);
  cuda::OwnedEvent matched = cuda::make_event(cudaEventDisableTiming);
  cuda::OwnedEvent begun = cuda::make_event(), computed = cuda::make_event();
  cuda::OwnedEvent done = cuda::make_event(kSleeping);
  Clock::time_point queued;
};

class CudaQueue : public GpuQueue {
 public:
  CudaQueue(Stages& stages, const EngineSetup& setup) : stages_(stages), setup_(setup) {
    setup_.host_memory = cuda::host_memory_of(setup);
    if (setup.observer != nullptr) upload_ = compute_ = download_ = setup.observed_stream;
  }

  ~CudaQueue() override { drain(); }

  // Uncached memory is slow to read twice, so it holds only what programs copy out in one pass.
  // A DSI is too large to lock.
  unsigned page_locked_outputs() const override {
    if (setup_.host_memory != HostMemory::Uncached) return ~Frame::kDsi;
    return Frame::kOverlay | Frame::kPoints | Frame::kScan;
  }

  void start(const TimedPair& pair, const FrameImages& images, const OverlayStyle& style) override {
    const cuda::DeviceScope scope(device_);
    const Clock::time_point called = Clock::now();
    if (in_flight_ == slots_.size()) slots_.emplace_back(new Slot(setup_));
    Slot& slot = *slots_[in_flight_];
    try {
      run(slot, pair, images, style);
    } catch (...) {
      drain();
      slot.painter.forget();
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
    const unsigned pageable = slot.transfers.pageable_outputs();
    if (pageable == 0) return;
    slot.transfers.download(pageable, on_demand_.get());
    check(cudaStreamSynchronize(on_demand_.get()), kDownload);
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
      if (cuda::is_on_host(image, side == 0 ? "the left image" : "the right image")) continue;
      image.height = rules::divide_up(image.height, step);
      image.pitch_bytes *= step;
      char* const to =
          rows_[side].reserve(image.width * image.height * bytes_per_pixel(image.format));
      image = cuda::queue_copy(image, to, Memory::Host, on_demand_.get());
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

  // The pair and `images` are turned into their views on the device.
  void run(Slot& slot, TimedPair pair, FrameImages images, const OverlayStyle& style) {
    cuda::Transfers& transfers = slot.transfers;
    const bool paints = !images.overlay.empty();
    const unsigned under = paints ? paint::output_under(style, pair) : 0;
    const bool remaps = stages_.engine().plan().options.rectification != nullptr;
    const bool colours =
        under == Frame::kColour || !images.colour.empty() || !images.points.empty();
    if (paints) slot.painter.fit(style, upload_);
    transfers.upload(pair.left, pair.right, remaps, colours, upload_);
    setup_.stage_done("copy and upload");
    join(upload_, slot.uploaded, compute_);

    redirect_outputs(transfers, images, under);
    check(cudaEventRecord(slot.begun.get(), compute_), "matching");
    stages_.run(pair, images, compute_);
    join(compute_, slot.matched, download_);
    if (paints) {
      slot.painter.paint(style, images.disparity, paint::image_under(under, images), images.overlay,
                         compute_);
      setup_.stage_done("overlay");
    }

    // The other outputs come down while the overlay is painted. A copy to pageable memory makes the
    // host wait, so it is left until the host does anyway.
    const unsigned page_locked = ~transfers.pageable_outputs();
    transfers.download(page_locked & ~Frame::kOverlay, download_);
    join(compute_, slot.computed, download_);
    transfers.download(page_locked & Frame::kOverlay, download_);
    setup_.stage_done(kDownload);
    check(cudaEventRecord(slot.done.get(), download_), kDownload);
  }

  void redirect_outputs(cuda::Transfers& transfers, FrameImages& images, unsigned under) const {
    const bool scans = images.navigation.has_beams();
    // The colour image is written byte by byte, which mapped memory is too slow for.
    const auto redirect =
        transfers.redirect_outputs(Frame::kDisparity | Frame::kLeft | Frame::kRight |
                                   Frame::kColour | (scans ? Frame::kConfidence : 0U));
    each_image(redirect, images);
    redirect(kDsiOutput, images.dsi);
    redirect(kScanOutput, images.navigation.result);
    const RectifiedGeometry& size = stages_.geometry();
    if (scans && images.confidence.empty()) {
      images.confidence =
          transfers.room_for<std::uint8_t>(Frame::kConfidence, size.width, size.height);
    }
    if (images.overlay.empty()) return;
    images.disparity = transfers.room_for<Disparity>(Frame::kDisparity, size.width, size.height);
    if (under == Frame::kLeft) {
      images.left = transfers.room_for<std::uint8_t>(under, size.width, size.height);
    } else if (under == Frame::kColour) {
      images.colour = transfers.room_for<BgrPixel>(under, size.width, size.height);
    }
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

  void drain() const {
    for (cudaStream_t stream : {upload_, compute_, download_}) cudaStreamSynchronize(stream);
  }

  Stages& stages_;
  EngineSetup setup_;
  const int device_ = current_cuda_device();
  const cuda::OwnedStream own_upload_ = cuda::make_stream(), own_compute_ = cuda::make_stream(),
                          own_download_ = cuda::make_stream();
  cudaStream_t upload_ = own_upload_.get(), compute_ = own_compute_.get(),
               download_ = own_download_.get();

  // For copies that the host waits for, which must not queue behind a later pair's.
  const cuda::OwnedStream on_demand_ = cuda::make_stream();
  const cuda::OwnedEvent rows_copied_ = cuda::make_event(kSleeping);
  cuda::Buffer rows_[2] = {cuda::Buffer(Memory::Host), cuda::Buffer(Memory::Host)};

  std::vector<std::unique_ptr<Slot>> slots_;  // Those in flight come first, oldest first.
  std::size_t in_flight_ = 0;
  RecentTime start_time_, compute_time_;
  Clock::time_point last_end_;  // Of the kernels of the last pair that was waited for.
};

}  // namespace

std::unique_ptr<GpuQueue> make_gpu_queue(Stages& stages, const EngineSetup& setup) {
  return std::unique_ptr<GpuQueue>(new CudaQueue(stages, setup));
}

}  // namespace pipeline
}  // namespace cstereo
