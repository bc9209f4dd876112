// Semi-global aggregation in two sweeps, one down the rows and one up, that meet in the middle.
//
// Until they meet, each stores what its paths add: a byte for each cell and path. After that, each
// finds the other's bytes waiting, runs the two paths along the row, and picks its winners. Workers
// take a sweep's rows in order, and one that shares a sweep trails the row before it.
#pragma once

#include <atomic>
#include <vector>

#include "lib/matcher/cpu/arena.h"
#include "lib/matcher/cpu/pool.h"
#include "lib/matcher/cpu/routines.h"

namespace cstereo {
namespace cpu {

/// Where a search's costs come from. A worker has one row at a time.
class Rows {
 public:
  virtual ~Rows() = default;

  virtual void begin_row(int y, int worker) = 0;
  virtual void write_costs(int begin, int end, std::uint8_t* cells, int worker) = 0;
};

class Sweeps {
 public:
  /// `penalties` may change between frames, within the plan's caps.
  Sweeps(const Routines& routines, const LevelPlan& plan, const rules::PenaltyTable* penalties,
         Pool& pool, Arena& arena);

  /// The two halves of a frame. `area` has the blocks' grey levels.
  void approach(const rules::Grey& area, Rows& rows) { run(area, rows, false); }
  void complete(const rules::Grey& area, Rows& rows) { run(area, rows, true); }

  /// What complete() has found.
  rules::Plane<const rules::Winner> winners() const { return winners_; }

 private:
  struct Scratch {
    std::uint8_t *costs, *crossed, *along;
    std::uint16_t* penalties;  ///< A row for each crossing path.
  };
  struct Visit {
    int sweep, turn;  ///< Sweep 0 goes down. Its `turn` counts rows from where it starts.
    bool last;
    int worker;
  };

  void run(const rules::Grey& area, Rows& rows, bool last);
  void visit(const rules::Grey& area, Rows& rows, const Visit& at);
  Crossing plan_crossing(const rules::Grey& area, const Visit& at, int y, int path) const;
  void select(const rules::Grey& area, const PathRow& row, int y, const Scratch& scratch) const;
  std::uint8_t* stored(int y, int path) const;

  const Routines& routines_;
  SgmPlan plan_;
  const rules::PenaltyTable* penalties_;
  Pool& pool_;
  int width_, depth_;  ///< Padded.
  int crossings_;      ///< The paths of one sweep.
  bool saturates_;
  std::size_t row_cells_;
  std::uint8_t* volume_;
  rules::Plane<rules::Winner> winners_;
  std::uint8_t* states_[2][3];
  std::vector<Scratch> scratch_;

  /// How many blocks of each turn of each sweep have been crossed, a cache line apart.
  std::atomic<int>& progress(int sweep, int turn) {
    return progress_[(sweep * plan_.height + turn) * kSpacing];
  }
  static constexpr int kSpacing = 16;
  std::atomic<int>* progress_;
};

}  // namespace cpu
}  // namespace cstereo
