#include "lib/matcher/cpu/sweeps.h"

#include <algorithm>
#include <cstdlib>
#include <thread>

namespace cstereo {
namespace cpu {

namespace {

// The sideways step of a sweep's paths.
constexpr int kSlants[] = {0, 1, -1};

// A row is crossed in pieces of about this many cells, whose costs stay in the first cache.
constexpr int kPieceCells = 8192;

// The penalties between `count` pixels and those before them on a path.
void find_penalties(const std::uint16_t* table, const std::uint8_t* pixels,
                    const std::uint8_t* before, int count, std::uint16_t* to) {
  for (int x = 0; x < count; ++x) to[x] = std::abs(pixels[x] - before[x]);
  look_up(table, count, to);
}

int largest_p2(const rules::AdaptationRule& rule) {
  return std::max(rule.horizontal.cap, rule.vertical.cap);
}

}  // namespace

Sweeps::Sweeps(const Routines& routines, const LevelPlan& plan,
               const rules::PenaltyTable* penalties, Pool& pool, Arena& arena)
    : routines_(routines),
      plan_(plan.sgm),
      penalties_(penalties),
      pool_(pool),
      width_(rules::round_up(plan_.width, kMostLanes)),
      depth_(rules::round_up(plan_.disparities, routines.lanes)),
      crossings_(plan_.paths / 2 - 1),
      saturates_(rules::Census::kMostCost + largest_p2(plan.adaptation) >= 255),
      row_cells_(width_ * depth_),
      volume_(arena.take<std::uint8_t>(std::uint64_t{row_cells_} * crossings_ * plan_.height)),
      winners_{arena.take<rules::Winner>(width_ * plan_.height + 2 * kMostLanes), plan_.width,
               plan_.height, width_},
      states_(),
      progress_(arena.take<std::atomic<int>>(2 * plan_.height * kSpacing)) {
  // A slanted path keeps its place in the state while the row slides over it.
  for (auto& sweep : states_) {
    for (int path = 0; path < crossings_; ++path) {
      sweep[path] = arena.take<std::uint8_t>(row_cells_ + (path == 0 ? 0 : plan_.height * depth_));
    }
  }
  for (int worker = 0; worker < pool.workers(); ++worker) {
    scratch_.push_back(
        {arena.take<std::uint8_t>(row_cells_), arena.take<std::uint8_t>(row_cells_ * crossings_),
         arena.take<std::uint8_t>(row_cells_), arena.take<std::uint16_t>(width_ * crossings_ + 1)});
  }
}

std::uint8_t* Sweeps::stored(int y, int path) const {
  return volume_ + row_cells_ * (y * crossings_ + path);
}

void Sweeps::run(const rules::Grey& area, Rows& rows, bool last) {
  const int height = plan_.height, meetings[] = {height / 2, height - height / 2};
  std::atomic<int> next[2];
  for (int sweep = 0; sweep < 2; ++sweep) {
    next[sweep] = last ? meetings[sweep] : 0;
    for (int turn = next[sweep]; turn < height; ++turn)
      progress(sweep, turn).store(0, std::memory_order_relaxed);
  }
  pool_.run([&](int worker) {
    for (const int sweep : {worker % 2, 1 - worker % 2}) {
      const int end = last ? height : meetings[sweep];
      for (int turn = next[sweep]++; turn < end; turn = next[sweep]++)
        visit(area, rows, {sweep, turn, last, worker});
    }
    routines_.flush();
  });
}

void Sweeps::visit(const rules::Grey& area, Rows& rows, const Visit& at) {
  const int y = at.sweep == 0 ? at.turn : plan_.height - 1 - at.turn;
  const Scratch& scratch = scratch_[at.worker];
  const PathRow row = {depth_, saturates_};
  rows.begin_row(y, at.worker);
  Crossing crossings[3];
  for (int path = 0; path < crossings_; ++path) crossings[path] = plan_crossing(area, at, y, path);

  const int piece = rules::round_up(kPieceCells / depth_, 2 * kMostLanes);
  for (int begin = 0; begin < width_; begin += piece) {
    const int end = std::min(begin + piece, width_);
    std::uint8_t* costs = scratch.costs + (at.last ? begin * depth_ : 0);
    rows.write_costs(begin, end, costs, at.worker);
    const int needed = std::min(end + 1, width_);
    while (at.turn > 0 &&
           progress(at.sweep, at.turn - 1).load(std::memory_order_acquire) < needed) {
      std::this_thread::yield();
    }
    for (int path = 0; path < crossings_; ++path)
      routines_.cross(row, crossings[path], begin, end, costs);
    progress(at.sweep, at.turn).store(end, std::memory_order_release);
  }
  if (at.last) select(area, row, y, scratch);
}

Crossing Sweeps::plan_crossing(const rules::Grey& area, const Visit& at, int y, int path) const {
  const Scratch& scratch = scratch_[at.worker];
  const rules::Direction step = {kSlants[path], at.sweep == 0 ? 1 : -1};
  std::uint16_t* penalties = scratch.penalties + path * width_;
  std::fill_n(penalties, width_, 0);
  const int first = std::max(step.dx, 0), count = area.width - std::abs(step.dx);
  if (at.turn > 0 && count > 0) {
    find_penalties(penalties_->along(step), &area(first, y), &area(first - step.dx, y - step.dy),
                   count, penalties + first);
  }
  const int slide = step.dx == 0 ? 0 : step.dx < 0 ? at.turn : plan_.height - at.turn;
  return {penalties, states_[at.sweep][path] + slide * depth_,
          at.last ? scratch.crossed + path * row_cells_ : stored(y, path), !at.last};
}

void Sweeps::select(const rules::Grey& area, const PathRow& row, int y,
                    const Scratch& scratch) const {
  std::fill_n(scratch.penalties, width_ + 1, 0);
  find_penalties(penalties_->horizontal, &area(0, y) + 1, &area(0, y), area.width - 1,
                 scratch.penalties + 1);
  RowSums sums = {width_, scratch.costs,   scratch.penalties, {},
                  0,      plan_.selection, scratch.along,     &winners_(0, y)};
  for (int path = 0; path < crossings_; ++path) {
    sums.crossed[sums.crossings++] = stored(y, path);
    sums.crossed[sums.crossings++] = scratch.crossed + path * row_cells_;
  }
  routines_.select(row, sums);
}

}  // namespace cpu
}  // namespace cstereo
