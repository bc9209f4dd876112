// The ground, the scan and the limits on the CPU.
#include <algorithm>

#include "lib/matcher/cpu/pool.h"
#include "lib/pipeline/navigation/navigation.h"

namespace cstereo {
namespace {

template <typename Body>
void each(int count, cpu::Pool* pool, const Body& body) {
  if (pool != nullptr) return pool->each_row(count, body);
  for (int i = 0; i < count; ++i) body(i);
}

rules::Grey mask_of(const NavigationPlan& plan) {
  return plan.mask.width() > 0 ? plane_of(plan.mask) : rules::Grey();
}

class HostNavigation : public NavigationStages {
 public:
  HostNavigation(cpu::Pool* pool, const EngineSetup& setup) : pool_(pool), setup_(setup) {}

  void scan(const Navigation& request, const Matched& pair, Stream) override;
  void apply_limits(const Navigation& request, ImageView<Disparity> map,
                    ImageView<std::uint8_t> confidence, Stream) override;

 private:
  rules::Vector find_ground(const rules::GroundFit& fit);

  cpu::Pool* pool_;
  EngineSetup setup_;
  rules::GroundState ground_ = {};
  std::vector<rules::Sighting> sightings_;
};

rules::Vector HostNavigation::find_ground(const rules::GroundFit& fit) {
  float samples[rules::kGridCells];
  for (int cell = 0; cell < rules::kGridCells; ++cell) samples[cell] = fit.sample(cell);

  int best = 0;
  for (int index = 0; index < rules::kGroundCandidates; ++index) {
    const rules::GridPlane plane = fit.candidate(index, samples, ground_);
    int score = 0;
    for (int cell = rules::kGridColumns; plane.per_row != 0 && cell < rules::kGridCells; ++cell) {
      score += fit.score(plane, cell, samples[cell], samples[cell - rules::kGridColumns]);
    }
    best = std::max(best, rules::GroundFit::key(plane, score, index));
  }

  rules::GridPlane plane = fit.candidate(rules::GroundFit::index_of(best), samples, ground_);
  rules::PlaneSums sums = {};
  for (int round = 0; round < rules::kGroundRefinements; ++round) {
    sums = {};
    for (int cell = 0; cell < rules::kGridCells; ++cell) {
      fit.add(sums, plane, round, cell, samples[cell]);
    }
    plane = rules::GroundFit::refined(plane, sums);
  }
  ground_ = fit.conclude(plane, sums, ground_);
  return ground_.plane;
}

void HostNavigation::scan(const Navigation& request, const Matched& pair, Stream) {
  const NavigationPlan& plan = *request.plan;
  const rules::DepthView view =
      request.view_of(plane_of(pair.map), plane_of(pair.left), mask_of(plan));
  const rules::Vector ground =
      request.finds_ground()
          ? find_ground({view, plan.expected_down, request.forget, request.elapsed_s})
          : plan.given_ground;

  sightings_.resize(plan.bearings.size());
  const rules::Scanner scanner = {view, request.scan_settings(), plan.bearings.data(),
                                  sightings_.data(), request.result.data};
  each(scanner.settings.lines(), pool_, [&](int line) { scanner.walk(line, ground); });
  for (int beam = 0; beam < scanner.settings.beams; ++beam) scanner.conclude(beam, ground);
  scanner.write_header(ground);
  setup_.stage_done("scan");
}

void HostNavigation::apply_limits(const Navigation& request, ImageView<Disparity> map,
                                  ImageView<std::uint8_t> confidence, Stream) {
  const rules::Limits limits = request.view_of(plane_of(map), {}, mask_of(*request.plan)).limits;
  each(map.height, pool_, [&](int y) {
    for (int x = 0; x < map.width; ++x) {
      if (!limits.drops(map(x, y), limits.hides(x, y))) continue;
      map(x, y) = kInvalidDisparity;
      if (confidence.data != nullptr) confidence(x, y) = 0;
    }
  });
  setup_.stage_done("limits");
}

}  // namespace

std::unique_ptr<NavigationStages> make_host_navigation(cpu::Pool* pool, const EngineSetup& setup) {
  return std::unique_ptr<NavigationStages>(new HostNavigation(pool, setup));
}

}  // namespace cstereo
