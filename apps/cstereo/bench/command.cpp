// cstereo bench: how long a frame takes on this machine.
#include "apps/cstereo/bench/bench.h"

#include <cstdio>

#include "apps/cstereo/bench/scene.h"
#include "apps/cstereo/common/option_flags.h"
#include "cstereo/matcher.h"

#ifndef CSTEREO_CORE_ONLY
#include "cstereo/io.h"
#include "cstereo/opencv.h"
#endif

namespace cstereo {
namespace app {
namespace {

void make_up_pair(const std::string& size, bench::Request& request) {
  const std::vector<int> sides = parse_ints("--size", size, "WxH", 'x');
  for (const int side : sides) {
    if (side >= 1 && side <= kMaxImageSide) continue;
    throw UsageError("--size is " + size + ", but each side must be 1 to " +
                     std::to_string(kMaxImageSide));
  }
  request.options.disparities = disparities_for(request.options, sides[0]);
  bench::Scene scene = bench::make_scene(sides[0], sides[1], request.options.min_disparity,
                                         request.options.disparities);
  request.left = std::move(scene.left);
  request.right = std::move(scene.right);
}

#ifdef CSTEREO_CORE_ONLY
void load_pair(const Strings&, bench::Request&) {
  throw UsageError("this build reads no image files; give --size");
}
#else
void load_pair(const Strings& paths, bench::Request& request) {
  const ImagePair pair = read_pair({paths[0], paths[1]});
  request.left = request.right = Image<std::uint8_t>(pair.left.cols, pair.left.rows);
  request.options.disparities = disparities_for(request.options, pair.left.cols);
  Outputs grey;
  grey.left = request.left;
  grey.right = request.right;
  Matcher(request.options).compute(input_of(pair.left), input_of(pair.right), grey);
}
#endif

void print_json(const bench::Request& request, const bench::Result& result) {
  std::printf(
      "{\"processor\": \"%s\", \"backend\": \"%s\", \"preset\": \"%s\", \"width\": %d, "
      "\"height\": %d, \"disparities\": %d, \"repeats\": %d, \"median_ms\": %.5f, "
      "\"working_bytes\": %zu, \"stages_ms\": {",
      result.processor.c_str(), to_string(request.options.backend),
      to_string(request.options.preset), request.left.width(), request.left.height(),
      request.options.disparities, result.repeats, result.median_ms, result.working_bytes);
  const char* comma = "";
  for (const bench::StageTime& stage : result.stages) {
    std::printf("%s\"%s\": %.5f", comma, stage.name.c_str(), stage.median_ms);
    comma = ", ";
  }
  const bench::PipelineFigures& figures = result.pipeline;
  if (figures.mean_ms > 0) {
    std::printf(
        "}, \"pipeline\": {\"mean_ms\": %.5f, \"matcher_ms\": %.5f, \"latency_ms\": %.5f, "
        "\"submit_ms\": %.5f, \"host_cpu_ms\": %.5f, \"input_copy_ms\": %.5f",
        figures.mean_ms, figures.matcher_ms, figures.latency_ms, figures.submit_ms,
        figures.host_cpu_ms, figures.input_copy_ms);
  }
  std::puts("}}");
}

void print_pipeline(const bench::Result& result) {
  const bench::PipelineFigures& figures = result.pipeline;
  std::printf("matcher alone:  %.1f a second (%.4f ms)\n", 1000 / figures.matcher_ms,
              figures.matcher_ms);
  std::printf("whole pipeline: %.1f a second (%.4f ms over %d frames), %.1f %% of that\n",
              1000 / figures.mean_ms, figures.mean_ms, result.repeats,
              100 * figures.matcher_ms / figures.mean_ms);
  std::printf("latency:        %.4f ms (%.2f frames), of which submitting takes %.4f ms\n",
              figures.latency_ms, figures.latency_ms / figures.mean_ms, figures.submit_ms);
  std::printf("host CPU:       %.4f ms a frame, besides %.4f ms to copy the pair\n",
              figures.host_cpu_ms, figures.input_copy_ms);
}

void print_table(const bench::Request& request, const bench::Result& result, const char* subject) {
  std::printf("%s at %dx%dx%d on %s\n", subject, request.left.width(), request.left.height(),
              request.options.disparities, result.processor.c_str());
  for (const bench::StageTime& stage : result.stages) {
    std::printf("  %-18s %10.4f ms\n", stage.name.c_str(), stage.median_ms);
  }
  if (result.pipeline.mean_ms > 0) return print_pipeline(result);
  std::printf("median of %d: %.4f ms (%.1f a second), in %.1f MiB\n", result.repeats,
              result.median_ms, 1000 / result.median_ms, result.working_bytes / 1048576.0);
}

}  // namespace

int run_bench(const Strings& arguments) {
  CommandLine line("bench [LEFT RIGHT] [options]",
                   "Times frames after a warm-up, from images in the backend's memory to the map "
                   "there.\nWithout files it makes up a scene.");
  bench::Request request;
  std::string size;
  bool json = false, stages = false, pipeline = false;
  line.add("size", "WxH", "of the made-up scene (1242x375)", &size);
  line.add("repeats", "N", "timed runs (what fits in a second)", &request.repeats);
  line.add("sms", "N", "use only N of the GPU's multiprocessors", &request.multiprocessors);
  line.add_choice("engine", bench::engine_names(), "the engine to force",
                  [&](int index) { request.engine = index; });
  line.add_choice("arithmetic", bench::arithmetic_names(), "the GPU's arithmetic",
                  [&](int index) { request.arithmetic = index; });
  line.add_switch("stages", "time the two public stages, beside memset and memcpy", &stages);
  line.add_switch("pipeline", "time raw pairs from the host to depth and an overlay", &pipeline);
  line.add_switch("navigation", "as --pipeline, with limits, a mask, decimation and a scan",
                  &request.navigation);
  line.add_switch("json", "print one JSON object", &json);
  const OptionFlags flags(line, [](const OptionRow& row) {
    return (row.of_matcher && row.name != "engine") || row.name == "self_calibrate";
  });
  const Strings files = line.parse(arguments);
  pipeline = pipeline || request.navigation;
  if (!files.empty() && (files.size() != 2 || !size.empty())) {
    throw UsageError("bench takes either LEFT and RIGHT, or --size");
  }
  if (request.repeats < 0 || request.repeats > 1000000) {
    throw UsageError("--repeats must be 1 to 1000000");
  }
  if (pipeline && stages) throw UsageError("give --stages or --pipeline, not both");
  if (request.multiprocessors < 0) throw UsageError("--sms must be at least 1");

  Options options = flags.options();
  if (bench::is_cpu_engine(request.engine)) {
    if (options.backend == Backend::Cuda) throw UsageError("that --engine needs the cpu backend");
    options.backend = Backend::Cpu;
  }
  const Matcher trial(options);
  if (!trial.fallback_reason().empty()) report("matching on the CPU: " + trial.fallback_reason());
  request.options = trial.options();
  files.empty() ? make_up_pair(size.empty() ? "1242x375" : size, request)
                : load_pair(files, request);
  flags.save_config();
  const bench::Result result = stages     ? bench::time_public_stages(request)
                               : pipeline ? bench::time_pipeline(request)
                                          : bench::time_frames(request);
  if (json) {
    print_json(request, result);
  } else {
    print_table(request, result, stages ? "the two stages" : to_string(request.options.preset));
  }
  return 0;
}

}  // namespace app
}  // namespace cstereo
