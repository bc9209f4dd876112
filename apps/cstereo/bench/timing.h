// What the benchmarks share: how they warm up, count and mark their stages.
#pragma once

#include <functional>

#include "apps/cstereo/bench/bench.h"
#include "apps/cstereo/bench/testbed.h"
#include "lib/matcher/engine_setup.h"

namespace cstereo {
namespace bench {

using Work = std::function<void()>;

double wall_ms(const Work& work);
double median(std::vector<double> values);

/// Runs `work` until caches are warm and clocks have risen. Returns how often to repeat it.
int warm_up(const Request& request, const Work& work);

/// With the request's engine and arithmetic.
EngineSetup setup_of(const Request& request);

/// Calls `measure` with the request's processor, confined to its multiprocessors.
Result on_testbed(const Request& request, const std::function<void(Testbed&, Result&)>& measure);

class StageMarker : public StageObserver {
 public:
  explicit StageMarker(Testbed& testbed) : testbed_(testbed) {}

  void stage_done(const char* name) override;

  /// The median time of each stage that `issue` marks.
  std::vector<StageTime> time(const Work& issue, int repeats);

 private:
  Testbed& testbed_;
  std::vector<std::string> names_;
};

}  // namespace bench
}  // namespace cstereo
