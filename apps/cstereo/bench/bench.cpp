#include "apps/cstereo/bench/bench.h"

#include <algorithm>
#include <map>

#include "apps/cstereo/bench/timing.h"
#include "cstereo/stages.h"

namespace cstereo {
namespace bench {
namespace {

using GreyView = ImageView<const std::uint8_t>;

constexpr int kLastGpuEngine = static_cast<int>(GpuEngine::ShortSlices);

}  // namespace

void force_choices(const Request& request, Matcher& matcher) {
  GpuChoice choice;
  choice.arithmetic = static_cast<GpuArithmetic>(request.arithmetic);
  if (is_cpu_engine(request.engine)) {
    MatcherAccess::force(matcher, static_cast<CpuEngine>(request.engine - kLastGpuEngine));
  } else {
    choice.engine = static_cast<GpuEngine>(request.engine);
  }
  MatcherAccess::force(matcher, choice);
}

namespace {

Matcher make_matcher(const Request& request) {
  Matcher matcher(request.options);
  force_choices(request, matcher);
  return matcher;
}

template <typename Pixel>
ImageView<Pixel> allocate_like(const Image<std::uint8_t>& image, Testbed& testbed) {
  const std::size_t pitch = rules::round_up(image.width(), 32) * sizeof(Pixel);
  return {static_cast<Pixel*>(testbed.allocate(pitch * image.height())), image.width(),
          image.height(), pitch, testbed.memory()};
}

GreyView upload(const Image<std::uint8_t>& image, Testbed& testbed) {
  const ImageView<std::uint8_t> view = allocate_like<std::uint8_t>(image, testbed);
  Image<std::uint8_t> padded(static_cast<int>(view.pitch_bytes), image.height());
  for (int y = 0; y < image.height(); ++y) std::copy_n(&image(0, y), image.width(), &padded(0, y));
  testbed.copy(view.data, padded.pixels().data(), padded.pixels().size());
  testbed.finish();
  return view;
}

void measure_frames(const Request& request, Testbed& testbed, Result& result) {
  const GreyView left = upload(request.left, testbed), right = upload(request.right, testbed);
  const ImageView<Disparity> map = allocate_like<Disparity>(request.left, testbed);
  Matcher matcher = make_matcher(request);
  const Work issue = [&] {
    if (testbed.memory() == Memory::Host) return matcher.compute(left, right, map);
    matcher.enqueue(left, right, map, testbed.stream());
  };
  const Work frame = [&] {
    issue();
    testbed.finish();
  };
  result.repeats = warm_up(request, frame);
  std::vector<double> times(result.repeats);
  for (double& time : times) time = wall_ms(frame);
  result.median_ms = median(times);
  result.working_bytes = matcher.working_bytes();

  StageMarker marker(testbed);
  MatcherAccess::observe(matcher, &marker);
  result.stages = marker.time(issue, result.repeats);
}

// One of the frames in flight, from page-locked images to a page-locked map.
class Flight {
 public:
  Flight(const Request& request, Testbed& testbed)
      : testbed_(testbed), matcher_(make_matcher(request)), pixels_(request.left.pixels().size()) {
    host_ = static_cast<std::uint8_t*>(testbed.allocate_on_host(4 * pixels_));
    device_ = static_cast<std::uint8_t*>(testbed.allocate(4 * pixels_));
    std::copy_n(request.left.pixels().data(), pixels_, host_);
    std::copy_n(request.right.pixels().data(), pixels_, host_ + pixels_);
    left_ = {host_, request.left.width(), request.left.height()};
  }

  std::size_t working_bytes() const { return matcher_.working_bytes(); }
  void wait() { testbed_.finish(); }

  void match() {
    const GreyView right(host_ + pixels_, left_.width, left_.height);
    const ImageView<Disparity> map(reinterpret_cast<Disparity*>(host_ + 2 * pixels_), left_.width,
                                   left_.height);
    matcher_.enqueue(left_, right, map, testbed_.stream());
  }
  void only_copy() {
    testbed_.copy(device_, host_, 2 * pixels_);
    testbed_.copy(host_ + 2 * pixels_, device_ + 2 * pixels_, 2 * pixels_);
  }

 private:
  Testbed& testbed_;
  Matcher matcher_;
  std::size_t pixels_;
  std::uint8_t *host_, *device_;  // The left image, the right image and the map.
  GreyView left_;
};

void measure_throughput(const Request& request, Testbed& first, Testbed& second, Result& result) {
  constexpr int kRounds = 8;
  measure_frames(request, first, result);
  result.stages = {{"kernels alone", result.median_ms}};
  Flight flights[] = {{request, first}, {request, second}};
  const auto time_of_each = [&](void (Flight::*issue)()) {
    const Work rounds = [&] {
      for (int i = 0; i < 2 * kRounds; ++i) {
        flights[i % 2].wait();
        (flights[i % 2].*issue)();
      }
      for (Flight& flight : flights) flight.wait();
    };
    std::vector<double> times(result.repeats = warm_up(request, rounds));
    for (double& time : times) time = wall_ms(rounds) / (2 * kRounds);
    return median(times);
  };
  result.stages.push_back({"copies alone", time_of_each(&Flight::only_copy)});
  result.median_ms = time_of_each(&Flight::match);
  result.working_bytes = flights[0].working_bytes() + flights[1].working_bytes();
}

// Appends the times of census + DSI, memset, transpose and memcpy, in that order.
template <typename Cell>
void measure_stages(const Request& request, Testbed& testbed, Result& result) {
  const GreyView left = upload(request.left, testbed), right = upload(request.right, testbed);
  VolumeView<Cell> dsi(nullptr, left.width, left.height, request.options.disparities,
                       testbed.memory());
  VolumeView<Cell> transposed(nullptr, dsi.height, dsi.width, dsi.disparities, dsi.memory);
  const std::size_t bytes = dsi.cell_count() * sizeof(Cell);
  dsi.data = static_cast<Cell*>(testbed.allocate(bytes));
  transposed.data = static_cast<Cell*>(testbed.allocate(bytes));
  result.working_bytes = std::max(result.working_bytes, 2 * bytes);

  // On a GPU a sample is a batch of calls, so that the time to issue one call is hidden.
  const int batch = dsi.memory == Memory::Device && request.repeats != 1 ? 10 : 1;
  const auto add = [&](const std::string& name, const Work& issue) {
    const auto sample = [&] {
      testbed.mark();
      for (int i = 0; i < batch; ++i) issue();
      testbed.mark();
      return testbed.finish()[0] / batch;
    };
    result.repeats = warm_up(request, sample);
    std::vector<double> times(result.repeats);
    std::generate(times.begin(), times.end(), sample);
    result.stages.push_back({name + "_" + std::to_string(8 * sizeof(Cell)), median(times)});
  };
  CensusDsi stage(request.options.min_disparity);
  add("census_dsi", [&] { stage.run(left, right, dsi, testbed.stream()); });
  add("memset", [&] { testbed.fill(transposed.data, bytes); });
  add("transpose", [&] { transpose(dsi, transposed, testbed.stream()); });
  add("memcpy", [&] { testbed.copy(transposed.data, dsi.data, bytes); });
}

}  // namespace

// In the order of the enumerations: GpuEngine's, then CpuEngine's after its Auto.
const std::vector<std::string>& engine_names() {
  static const std::vector<std::string> names = {"auto",      "staged",   "sweep", "lines",
                                                 "reference", "portable", "avx2",  "neon"};
  return names;
}

const std::vector<std::string>& arithmetic_names() {
  static const std::vector<std::string> names = {"auto", "packed", "half"};
  return names;
}

bool is_cpu_engine(int engine) {
  return engine > kLastGpuEngine;
}

std::vector<StageTime> with_released_keys(const Request& request, std::vector<StageTime> stages) {
  static const std::map<std::string, std::string> names = {{"rectify", "prepare"},
                                                           {"census", "words"},
                                                           {"DSI", "census + DSI"},
                                                           {"left-right check", "check"},
                                                           {"post-processing", "finish"}};
  for (StageTime& stage : stages) {
    if (names.count(stage.name) != 0) stage.name = names.at(stage.name);
  }
  if (stages.empty() || stages.front().name != "prepare") return stages;
  const bool fast = request.options.preset == Preset::Fast;
  std::vector<std::string> absent;
  if (request.options.backend == Backend::Cuda) {
    absent = {"penalties", "sweep forward", "sweep backward"};
    if (fast) absent = {"coarse costs", "coarse aggregate", "coarse select", "bands"};
  } else if (fast) {
    absent = {"coarse level"};
  }
  for (const std::string& name : absent) stages.push_back({name, 0});
  return stages;
}

Result time_frames(const Request& request) {
  return on_testbed(
      request, [&](Testbed& testbed, Result& result) { measure_frames(request, testbed, result); });
}

Result time_throughput(const Request& request) {
  if (request.options.backend != Backend::Cuda) throw OptionError("host needs the cuda backend");
  return on_testbed(request, [&](Testbed& testbed, Result& result) {
    measure_throughput(request, testbed, *testbed.twin(), result);
  });
}

Result time_public_stages(const Request& request) {
  return on_testbed(request, [&](Testbed& testbed, Result& result) {
    measure_stages<std::uint16_t>(request, testbed, result);
    result.median_ms = result.stages[0].median_ms + result.stages[2].median_ms;
    measure_stages<std::uint8_t>(request, testbed, result);
  });
}

}  // namespace bench
}  // namespace cstereo
