#include "apps/cstereo/bench/bench.h"

#include <algorithm>

#include "apps/cstereo/bench/timing.h"
#include "cstereo/matcher.h"
#include "cstereo/stages.h"
#include "kernels/rules/plane.h"

namespace cstereo {
namespace bench {
namespace {

using GreyView = ImageView<const std::uint8_t>;

constexpr int kLastGpuEngine = static_cast<int>(GpuEngine::ShortSlices);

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
  Matcher matcher(request.options);
  MatcherAccess::setup(matcher) = setup_of(request);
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
  matcher = Matcher(request.options);
  MatcherAccess::setup(matcher) = setup_of(request);
  MatcherAccess::setup(matcher).observer = &marker;
  matcher.reserve(left.width, left.height);
  result.stages = marker.time(issue, result.repeats);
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
  static const std::vector<std::string> names = {
      "auto", "staged", "long-slices", "short-slices", "reference", "portable", "avx2", "neon"};
  return names;
}

const std::vector<std::string>& arithmetic_names() {
  static const std::vector<std::string> names = {"auto", "packed", "half"};
  return names;
}

bool is_cpu_engine(int engine) {
  return engine > kLastGpuEngine;
}

EngineSetup setup_of(const Request& request) {
  EngineSetup setup;
  setup.arithmetic = static_cast<GpuArithmetic>(request.arithmetic);
  if (is_cpu_engine(request.engine)) {
    setup.cpu_engine = static_cast<CpuEngine>(request.engine - kLastGpuEngine);
  } else {
    setup.gpu_engine = static_cast<GpuEngine>(request.engine);
  }
  return setup;
}

Result time_frames(const Request& request) {
  return on_testbed(
      request, [&](Testbed& testbed, Result& result) { measure_frames(request, testbed, result); });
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
