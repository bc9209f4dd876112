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

  void scan(const Navigation& request, const Matched& pair,
            ImageView<const std::uint8_t> confidence, Stream) override;
  void apply_limits(const Navigation& request, ImageView<Disparity> map,
                    ImageView<std::uint8_t> confidence, Stream) override;

 private:
  void find_ground(const rules::GroundFit& fit);

  cpu::Pool* pool_;
  EngineSetup setup_;
  rules::GroundState ground_ = {};
  bool is_new_ = true;
  std::vector<rules::LineFindings> findings_;
};

void HostNavigation::find_ground(const rules::GroundFit& fit) {
  rules::GridCells cells;
  const float* const samples = cells.parallax;
  int values_below[rules::kGridColumns] = {};
  for (int cell = rules::kGridCells - 1; cell >= 0; --cell) {
    int& below = values_below[cell % rules::kGridColumns];
    cells.set(cell, fit.sample(cell), below);
    below += samples[cell] != 0 ? 1 : 0;
  }

  int best = 0;
  for (int index = 0; index < rules::kGroundCandidates; ++index) {
    const rules::GridPlane plane = fit.candidate(index, samples, ground_);
    int score = 0;
    for (int column = 0; column < rules::kGridColumns; ++column) {
      score += fit.score(plane, column, cells);
    }
    best = std::max(best, rules::GroundFit::key(score, index));
  }

  rules::GridPlane plane = fit.candidate(rules::GroundFit::index_of(best), samples, ground_);
  rules::PlaneSums sums = {};
  for (int round = 0; round < rules::kGroundRefinements; ++round) {
    sums = {};
    for (int cell = 0; cell < rules::kGridCells; ++cell) {
      fit.add(sums, plane, round, cell, cells);
    }
    plane = rules::GroundFit::refined(plane, sums);
  }
  ground_ = fit.conclude(plane, sums, ground_);
}

void HostNavigation::scan(const Navigation& request, const Matched& pair,
                          ImageView<const std::uint8_t> confidence, Stream) {
  const NavigationPlan& plan = *request.plan;
  const rules::DepthView view = request.view_of(pair, confidence, mask_of(plan));
  if (is_new_) ground_.below = request.last_ground;
  is_new_ = false;
  if (!plan.scan.flies) find_ground({view, plan.mount, request.forget});

  findings_.resize(plan.bearings.size());
  const rules::Scanner scanner = {view,
                                  request.scan_settings(),
                                  plan.mount,
                                  &ground_,
                                  plan.bearings.data(),
                                  findings_.data(),
                                  request.result.data};
  each(scanner.settings.lines(), pool_, [&](int line) {
    scanner.walk_surfaces(line);
    scanner.walk_holes(line);
    for (int side = 0; side < 2; ++side) scanner.find_ends(line, side, rules::OneLane());
    for (int hole = 0; hole < rules::Holes::kMost; ++hole) scanner.judge_hole(line, hole);
  });
  for (int beam = 0; beam < scanner.settings.beams; ++beam) scanner.conclude(beam);
  scanner.write_header();
  setup_.stage_done("scan");
}

void HostNavigation::apply_limits(const Navigation& request, ImageView<Disparity> map,
                                  ImageView<std::uint8_t> confidence, Stream) {
  const rules::Limits limits = request.limits_of(mask_of(*request.plan));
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
