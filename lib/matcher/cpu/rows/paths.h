// Paths and winners, all in bytes. What a path adds to a sum is at most P2. Sums saturate, and a
// block whose least sum does so is added up again in 16 bits.
#pragma once

#include "lib/matcher/cpu/rows/simd.h"

namespace cstereo {
namespace cpu {
namespace {

/// The shape of a block's cells: kVectors vectors of them, or any number if that is 0.
template <int kVectors>
struct Shape {
  static constexpr int kMostVectors = kVectors != 0 ? kVectors : kMaxDisparities / kLanes;

  explicit Shape(const PathRow& row)
      : vectors(rules::greater(row.depth / kLanes, 1)), saturates(row.saturates) {}

  CSTEREO_INLINE int count() const { return kVectors != 0 ? kVectors : vectors; }
  CSTEREO_INLINE int depth() const { return count() * kLanes; }

  int vectors;
  bool saturates;
};

template <typename Form>
struct Cells {
  Bytes at[Form::kMostVectors];

  CSTEREO_INLINE void read(Form form, const std::uint8_t* from) {
    for (int i = 0; i < form.count(); ++i) at[i] = load(from + i * kLanes);
  }
  CSTEREO_INLINE void write(Form form, std::uint8_t* to) const {
    for (int i = 0; i < form.count(); ++i) store(to + i * kLanes, at[i]);
  }
  CSTEREO_INLINE void add(Form form, const std::uint8_t* from) {
    for (int i = 0; i < form.count(); ++i) at[i] = plus(at[i], load(from + i * kLanes));
  }
  CSTEREO_INLINE Bytes lowest(Form form) const {
    Bytes lanes = at[0];
    for (int i = 1; i < form.count(); ++i) lanes = least(lanes, at[i]);
    return least_lane(lanes);
  }
};

/// The values are relative to `floor`, their least. It is taken off as late as can be, since it is
/// the slowest to find.
template <typename Form>
struct Path : Cells<Form> {
  Bytes floor;
};

/// Moves a path on by one block. With no penalties it adds nothing, whatever its state: that is
/// how paths start.
template <typename Form>
CSTEREO_INLINE void step(Form form, const std::uint8_t* costs, const std::uint16_t* penalties,
                         Path<Form>& state, Cells<Form>& added) {
  const std::uint8_t* both = reinterpret_cast<const std::uint8_t*>(penalties);
  const Bytes p1 = bytes_of(both[0]), p2 = bytes_of(both[1]), none = bytes_of(255);
  for (int i = 0; i < form.count(); ++i) {
    const Bytes below = lanes_below(i > 0 ? state.at[i - 1] : none, state.at[i]);
    const Bytes above = lanes_above(state.at[i], i + 1 < form.count() ? state.at[i + 1] : none);
    added.at[i] = least(least(plus(least(below, above), p1), state.at[i]) - state.floor, p2);
  }
  for (int i = 0; i < form.count(); ++i) state.at[i] = plus(added.at[i], load(costs + i * kLanes));
  const Bytes floor = state.floor = state.lowest(form);
  if (!form.saturates) return;

  // The least is at most a cost, and so exact. Taking it off first leaves the others exact to 255.
  state.floor = Bytes{};
  for (int i = 0; i < form.count(); ++i) {
    const Bytes cost = load(costs + i * kLanes);
    state.at[i] =
        plus(added.at[i] - minus(floor, cost), minus(cost, floor)) | Bytes(cost == kPadding);
  }
}

template <typename Form>
struct Cross {
  static void run(const PathRow& shared, const Crossing& given, int begin, int end,
                  const std::uint8_t* costs) {
    const PathRow row = shared;  // Copies, which no store of a byte can alias.
    const Crossing crossing = given;
    const Form form(row);
    for (std::size_t x = begin; x < static_cast<std::size_t>(end); ++x, costs += form.depth()) {
      const std::size_t cell = x * form.depth();
      Path<Form> state;
      Cells<Form> added;
      state.read(form, crossing.state + cell);
      state.floor = state.lowest(form);
      step(form, costs, crossing.penalties + x, state, added);
      state.write(form, crossing.state + cell);
      if (crossing.far) {
        for (int i = 0; i < form.count(); ++i)
          store_far(crossing.added + cell + i * kLanes, added.at[i]);
      } else {
        added.write(form, crossing.added + cell);
      }
    }
  }
};

/// The winner of block x from exact sums. `last` is what the last path has added to its cells.
inline rules::Winner exact_winner(const PathRow& row, const RowSums& job, int x,
                                  const std::uint8_t* last) {
  constexpr std::int16_t kNever = 0x4000;
  std::int16_t sums[kMaxDisparities];
  for (int i = 0, cell = x * row.depth; i < row.depth; i += kShortLanes, cell += kShortLanes) {
    Shorts sum = load_widened(job.costs + cell);
    sum += ((sum == kPadding) & kNever) + load_widened(last + i) + load_widened(job.scratch + cell);
    for (int path = 0; path < job.crossings; ++path) sum += load_widened(job.crossed[path] + cell);
    store(sums + i, sum);
  }
  int best = kNever << 16;
  for (int i = 0; i < row.depth; ++i) best = rules::lesser(best, sums[i] << 16 | i);
  rules::Winner winner = {static_cast<std::uint32_t>(best)};

  const int d = winner.disparity();
  const auto least_beyond = [&](int reach) {
    std::fill(sums + rules::greater(d - reach, 0), sums + rules::lesser(d + reach + 1, row.depth),
              std::int16_t{kNever});
    std::int16_t rival = kNever;
    for (int i = 0; i < row.depth; ++i) rival = sums[i] < rival ? sums[i] : rival;
    return rival;
  };
  const int percent = job.selection.uniqueness_percent;
  if (percent != 0) winner = winner.against(least_beyond(1), percent);
  return winner.with_margin(least_beyond(job.selection.slope_reach) - winner.sum());
}

/// The two paths run at once, which hides each one's latency. Until they meet they store what they
/// add; after that, each completes the sums of the blocks that it reaches.
template <typename Form>
class Select {
 public:
  static void run(const PathRow& row, const RowSums& job) {
    std::uint8_t slopes[2 * kMaxDisparities] = {};
    const int reach = job.selection.slope_reach;
    std::fill_n(slopes + kMaxDisparities - reach, 2 * reach + 1, 255);
    const Select self(row, job, slopes + kMaxDisparities);
    Path<Form> rightward = {}, leftward = {};
    const int half = job.width / 2;
    self.template walk<false>(row, job, 0, half, rightward, leftward);
    self.template walk<true>(row, job, half, 2 * half, rightward, leftward);
  }

 private:
  Select(const PathRow& row, const RowSums& job, const std::uint8_t* slopes)
      : trusted_below_(
            job.selection.uniqueness_percent == 0 ? (255 - rules::Winner::kMostMargin) << 16 : 0),
        form_(row),
        job_(job),
        slopes_(slopes) {}

  template <bool kMet>
  CSTEREO_INLINE void walk(const PathRow& row, const RowSums& job, int begin, int end,
                           Path<Form>& rightward, Path<Form>& leftward) const {
    for (int x = begin; x < end; ++x) {
      visit<kMet>(row, job, x, x, rightward);
      visit<kMet>(row, job, job_.width - 1 - x, job_.width - x, leftward);
    }
  }

  // `row` and `job` go to the slow path, so that our own copies can stay in registers.
  template <bool kMet>
  CSTEREO_INLINE void visit(const PathRow& row, const RowSums& job, int x, int gap,
                            Path<Form>& state) const {
    const std::size_t cell = x * form_.depth();
    Cells<Form> added, sums;
    step(form_, job_.costs + cell, job_.penalties + gap, state, added);
    if (!kMet) return added.write(form_, job_.scratch + cell);

    for (int i = 0; i < form_.count(); ++i) sums.at[i] = added.at[i];
    sums.add(form_, job_.costs + cell);
    sums.add(form_, job_.scratch + cell);
    sums.add(form_, job_.crossed[0] + cell);
    sums.add(form_, job_.crossed[1] + cell);
    for (int path = 2; path < job_.crossings; ++path) sums.add(form_, job.crossed[path] + cell);
    const rules::Winner winner = lowest_cell(sums);
    if (__builtin_expect(winner.bits >= trusted_below_, 0)) {
      std::uint8_t last[Form::kMostVectors * kLanes];
      added.write(form_, last);
      job_.winners[x] = exact_winner(row, job, x, last);
      return;
    }
    sums.add(form_, slopes_ - winner.disparity());
    job_.winners[x] = winner.with_margin(sums.lowest(form_)[0] - winner.sum());
  }

  // A key is a sum above a byte of its cell's index, so 256 cells are compared at a time.
  CSTEREO_INLINE rules::Winner lowest_cell(const Cells<Form>& sums) const {
    constexpr int kGroup = 256 / kLanes;
    std::uint32_t best = ~0U;
    for (int first = 0; first < form_.count(); first += kGroup) {
      UnsignedShorts keys = lesser_keys(sums.at[first], lane_numbers());
      for (int i = 1; i < kGroup && first + i < form_.count(); ++i) {
        keys = least(keys, lesser_keys(sums.at[first + i], lane_numbers() + bytes_of(i * kLanes)));
      }
      const unsigned key = least_key(keys);
      best = std::min(best, (key & 0xff00) << 8 | first * kLanes | (key & 255));
    }
    return {best};
  }

  const std::uint32_t trusted_below_;  ///< The winners that bytes can decide.
  const Form form_;
  const RowSums job_;
  const std::uint8_t* const slopes_;  ///< 255 within a winner's reach of this address, else 0.
};

/// The usual depths have their cells in registers.
template <template <typename> class Job, typename... Arguments>
inline void run_shaped(const PathRow& row, const Arguments&... arguments) {
  if (row.depth == 32) return Job<Shape<32 / kLanes>>::run(row, arguments...);
  if (row.depth == 64) return Job<Shape<64 / kLanes>>::run(row, arguments...);
  if (row.depth == 96) return Job<Shape<96 / kLanes>>::run(row, arguments...);
  if (row.depth == 128) return Job<Shape<128 / kLanes>>::run(row, arguments...);
  Job<Shape<0>>::run(row, arguments...);
}

inline void cross(const PathRow& row, const Crossing& crossing, int begin, int end,
                  const std::uint8_t* costs) {
  run_shaped<Cross>(row, crossing, begin, end, costs);
}

inline void select(const PathRow& row, const RowSums& job) {
  run_shaped<Select>(row, job);
}

}  // namespace
}  // namespace cpu
}  // namespace cstereo
