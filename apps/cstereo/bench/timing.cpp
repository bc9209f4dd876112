#include "apps/cstereo/bench/timing.h"

#include <algorithm>
#include <chrono>

#include "cstereo/error.h"
#include "lib/matcher/cuda/partition.h"

namespace cstereo {
namespace bench {

double wall_ms(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

int warm_up(const Request& request, const Work& work) {
  constexpr double kWarmUpMs = 100, kBudgetMs = 1000;
  work();
  if (request.repeats == 1) return 1;  // For profilers, which want few launches.
  int runs = 0;
  double spent_ms = 0;
  for (; spent_ms < kWarmUpMs; ++runs) spent_ms += wall_ms(work);
  if (request.repeats > 0) return request.repeats;
  return std::min(200, std::max(3, static_cast<int>(kBudgetMs * runs / spent_ms)));
}

Result on_testbed(const Request& request, const std::function<void(Testbed&, Result&)>& measure) {
  Result result;
  const auto run = [&](const std::unique_ptr<Testbed>& testbed) {
    result.processor = testbed->name();
    measure(*testbed, result);
  };
#ifdef CSTEREO_HAS_CUDA
  if (request.options.backend == Backend::Cuda) {
    const Work work = [&] { run(make_device_testbed()); };
    request.multiprocessors > 0 ? cuda::with_multiprocessors(request.multiprocessors, work)
                                : work();
    return result;
  }
#endif
  if (request.multiprocessors > 0) throw OptionError("sms needs the cuda backend");
  run(make_host_testbed());
  return result;
}

void StageMarker::stage_done(const char* name) {
  testbed_.mark();
  names_.emplace_back(name);
}

std::vector<StageTime> StageMarker::time(const Work& issue, int repeats) {
  std::vector<std::vector<double>> laps;
  for (int i = 0; i < repeats; ++i) {
    names_.clear();
    testbed_.mark();
    issue();
    const std::vector<double> frame = testbed_.finish();
    laps.resize(frame.size());
    for (std::size_t stage = 0; stage < frame.size(); ++stage) laps[stage].push_back(frame[stage]);
  }
  std::vector<StageTime> times(laps.size());
  for (std::size_t i = 0; i < laps.size(); ++i) times[i] = {names_[i], median(laps[i])};
  return times;
}

}  // namespace bench
}  // namespace cstereo
