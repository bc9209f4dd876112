// The whole way of a camera's frames through a Pipeline, beside the matcher alone.
#include <algorithm>
#include <cmath>
#include <ctime>
#include <thread>

#include "apps/cstereo/bench/timing.h"
#include "lib/pipeline/access.h"

namespace cstereo {
namespace bench {
namespace {

using Grey = Image<std::uint8_t>;

// Two wide lenses, mounted a little askew.
Rig made_up_rig(int width, int height) {
  const double focal_px = 0.6 * std::max(width, height), roll = 0.01;
  Rig rig;
  rig.width = width;
  rig.height = height;
  rig.left.fx_px = rig.left.fy_px = focal_px;
  rig.left.cx_px = (width - 1) / 2.0;
  rig.left.cy_px = (height - 1) / 2.0;
  rig.left.distortion = {{-0.17, 0.03}};
  rig.right = rig.left;
  rig.rotation = {{std::cos(roll), -std::sin(roll), 0, std::sin(roll), std::cos(roll), 0, 0, 0, 1}};
  rig.translation_m = {{-0.12, 0, 0}};
  return rig;
}

// Fills `raw` so that `map` rectifies it to `image`, but for some blur. The map is smooth and its
// scale is near 1, so a few steps lead from a raw pixel to the rectified one that samples it.
void distort(const Grey& image, const Image<SourcePoint>& map, const ImageView<std::uint8_t>& raw) {
  const auto within = [](float position, int size) {
    return std::min(std::max(position, 0.0F), size - 1.0F);
  };
  for (int y = 0; y < raw.height; ++y) {
    float u = 0, v = y;
    for (int x = 0; x < raw.width; ++x) {
      for (int step = 0; step < 3; ++step) {
        const int column = static_cast<int>(u), row = static_cast<int>(v);
        u = within(column + x - map(column, row).x, image.width());
        v = within(row + y - map(column, row).y, image.height());
      }
      const int u0 = static_cast<int>(u), u1 = std::min(u0 + 1, image.width() - 1);
      const int v0 = static_cast<int>(v), v1 = std::min(v0 + 1, image.height() - 1);
      const float top = image(u0, v0) + (u - u0) * (image(u1, v0) - image(u0, v0));
      const float bottom = image(u0, v1) + (u - u0) * (image(u1, v1) - image(u0, v1));
      raw(x, y) = std::lrint(top + (v - v0) * (bottom - top));
    }
  }
}

Grey copy_of(const ImageView<const std::uint8_t>& view) {
  Grey image(view.width, view.height);
  for (int y = 0; y < view.height; ++y) std::copy_n(view.row(y), view.width, &image(0, y));
  return image;
}

Options navigating(Options options) {
  options.min_depth_m = 0.8;
  options.max_depth_m = 20;
  options.auto_range = false;
  options.mask = "body";
  options.decimate = 2;
  return options;
}

// Hides the middle of the bottom rows.
Grey body_mask(const RectifiedGeometry& size) {
  Grey mask(size.width, size.height, 255);
  for (int y = size.height - size.height / 10; y < size.height; ++y) {
    std::fill_n(&mask(size.width / 3, y), size.width / 3, 0);
  }
  return mask;
}

double process_cpu_ms() {
  return 1000.0 * std::clock() / CLOCKS_PER_SEC;
}

class PipelineBench {
 public:
  explicit PipelineBench(const Request& request)
      : request_(request),
        rectification_(rectify(made_up_rig(request.left.width(), request.left.height()))),
        frame_(2 * request.left.width(), request.left.height()) {
    distort(request.left, rectification_.maps->left, half(0));
    distort(request.right, rectification_.maps->right, half(1));
  }

  /// The request, with the pair as the pipeline rectifies it.
  Request for_matcher_alone() {
    Options options = request_.options;
    options.health_check = false;
    const Frame frame =
        make_pipeline(options, setup_of(request_)).process(pair(), Frame::kLeft | Frame::kRight);
    Request alone = request_;
    alone.left = copy_of(frame.left);
    alone.right = copy_of(frame.right);
    return alone;
  }

  void measure(Testbed& testbed, Result& result) {
    EngineSetup setup = setup_of(request_);
    double copy_ms = 0;
    setup.input_copy_ms = &copy_ms;
    Pipeline pipeline = make_pipeline(request_.options, setup);
    if (request_.navigation &&
        pipeline.process(pair(), outputs_).ground.state == Ground::State::Missing) {
      throw Error("this pair shows no ground, so its scan is not one to time");
    }
    const int repeats = warm_up(request_, [&] { pipeline.process(pair(), outputs_); });
    measure_rate(pipeline, copy_ms, result);
    measure_latency(pipeline, repeats, result);
    result.stages = time_stages(testbed, repeats);
  }

 private:
  ImageView<std::uint8_t> half(int side) {
    const int width = frame_.width() / 2;
    return frame_.view().crop({side * width, 0, width, frame_.height()});
  }

  TimedPair pair() { return {half(0), half(1)}; }

  Pipeline make_pipeline(const Options& options, const EngineSetup& setup) const {
    Pipeline pipeline(request_.navigation ? navigating(options) : options, Pipeline::Mode::Live,
                      [this](const std::string&) { return body_mask(rectification_.geometry()); });
    PipelineAccess::setup(pipeline) = setup;
    pipeline.set_rig(rectification_);
    OverlayStyle style;  // As in `live`, the pipeline is given the scale.
    style.near_px = 127;
    pipeline.set_overlay_style(style);
    return pipeline;
  }

  // The run is as long as the time between health checks, so that it pays for one.
  void measure_rate(Pipeline& pipeline, const double& copy_ms, Result& result) {
    constexpr double kRunMs = 2000;
    const Work step = [&] {
      pipeline.submit(pair(), outputs_);
      pipeline.receive();
    };
    pipeline.finish();
    pipeline.submit(pair(), outputs_);
    for (int i = 0; i < 2; ++i) step();  // The second pair in flight allocates.

    const double cpu_before_ms = process_cpu_ms(), copy_before_ms = copy_ms;
    std::vector<double> times;
    double total_ms = 0;
    while (request_.repeats > 0 ? static_cast<int>(times.size()) < request_.repeats
                                : total_ms < kRunMs) {
      times.push_back(wall_ms(step));
      total_ms += times.back();
    }
    pipeline.finish();
    const int count = result.repeats = static_cast<int>(times.size());
    PipelineFigures& figures = result.pipeline;
    figures.input_copy_ms = (copy_ms - copy_before_ms) / count;
    figures.host_cpu_ms = (process_cpu_ms() - cpu_before_ms) / count - figures.input_copy_ms;
    figures.mean_ms = total_ms / count;
    result.median_ms = median(times);
    pipeline.receive();
  }

  void measure_latency(Pipeline& pipeline, int repeats, Result& result) {
    std::vector<double> latencies(repeats), submissions;
    for (double& latency : latencies) {
      std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(result.median_ms));
      latency = wall_ms([&] {
        submissions.push_back(wall_ms([&] { pipeline.submit(pair(), outputs_); }));
        pipeline.receive();
      });
    }
    pipeline.finish();
    result.pipeline.latency_ms = median(latencies);
    result.pipeline.submit_ms = median(submissions);
  }

  std::vector<StageTime> time_stages(Testbed& testbed, int repeats) {
    StageMarker marker(testbed);
    EngineSetup setup = setup_of(request_);
    setup.observer = &marker;
    setup.observed_stream = testbed.stream();
    Options options = request_.options;
    options.health_check = false;
    options.self_calibrate = Switch::Off;
    Pipeline pipeline = make_pipeline(options, setup);
    const Work frame = [&] {
      pipeline.process(pair(), outputs_);
      marker.stage_done(options.backend == Backend::Cuda ? "waking the host" : "overlay");
    };
    marker.time(frame, 1);
    return marker.time(frame, repeats);
  }

  const Request& request_;
  const unsigned outputs_ =
      Frame::kDepthMm | Frame::kOverlay | (request_.navigation ? Frame::kScan : 0U);
  Rectification rectification_;
  Grey frame_;  // Side by side, as most stereo cameras send it.
};

}  // namespace

Result time_pipeline(const Request& request) {
  PipelineBench bench(request);
  const Result alone = time_frames(bench.for_matcher_alone());
  return on_testbed(request, [&](Testbed& testbed, Result& result) {
    bench.measure(testbed, result);
    result.pipeline.matcher_ms = alone.median_ms;
    result.working_bytes = alone.working_bytes;
  });
}

}  // namespace bench
}  // namespace cstereo
