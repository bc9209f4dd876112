// Paths and winners, all in bytes. What a path adds to a sum is at most P2. Sums saturate, and a
// pixel whose least sum does so is added up again in 16 bits.
#pragma once

#include "lib/core/src/cpu/rows/simd.h"

namespace cstereo {
namespace cpu {
namespace {

/// The shape of a pixel's cells: kVectors vectors of them, or any number if that is 0.
template <int kVectors, bool kIsBanded>
struct Shape {
  static constexpr bool kBanded = kIsBanded;
  static constexpr int kMostVectors = kVectors != 0 ? kVectors : kMaxDisparities / kLanes;

  explicit Shape(const PathRow& row)
      : vectors(rules::greater(row.depth / kLanes, 1)), saturates(!kBanded && row.saturates) {}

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

/// Moves a path on by one pixel. With no penalties it adds nothing, whatever its state: that is
/// how paths start.
template <typename Form>
CSTEREO_INLINE void step(Form form, const Bands* bands, const std::uint8_t* costs,
                         const std::uint16_t* penalties, Path<Form>& state, Cells<Form>& added) {
  const std::uint8_t* both = reinterpret_cast<const std::uint8_t*>(penalties);
  const Bytes p1 = bytes_of(both[0]), p2 = bytes_of(both[1]), none = bytes_of(255);
  for (int i = 0; i < form.count(); ++i) {
    Bytes below = lanes_below(i > 0 ? state.at[i - 1] : none, state.at[i]);
    Bytes above = lanes_above(state.at[i], i + 1 < form.count() ? state.at[i + 1] : none);
    if (Form::kBanded) {
      below |= load(bands->no_below + i * kLanes);
      above |= load(bands->no_above + i * kLanes);
    }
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

/// A path that enters a tile keeps only that tile's bands. The others start above any P2.
template <typename Form>
CSTEREO_INLINE void enter(Form form, const Bands& bands, int path, Path<Form>& state) {
  static_assert(rules::kBandSize == sizeof(std::uint64_t), "a band is moved as one integer");
  if (load<std::uint32_t>(bands.source[path]) == 0x03020100) return;
  std::uint64_t before[rules::kTileBands + 1], after[rules::kTileBands];
  state.write(form, reinterpret_cast<std::uint8_t*>(before));
  before[rules::kTileBands] = ~std::uint64_t{0};
  for (int slot = 0; slot < rules::kTileBands; ++slot) {
    after[slot] = before[bands.source[path][slot]];
  }
  state.read(form, reinterpret_cast<const std::uint8_t*>(after));
  state.floor = state.lowest(form);
}

template <typename Form>
struct Cross {
  static void run(const PathRow& shared, const Crossing& given, int begin, int end,
                  const std::uint8_t* costs) {
    const PathRow row = shared;  // Copies, which no store of a byte can alias.
    const Crossing crossing = given;
    const Form form(row);
    for (std::size_t x = begin; x < static_cast<std::size_t>(end); ++x, costs += form.depth()) {
      const Bands* bands = Form::kBanded ? row.bands + x / rules::kTileSide : nullptr;
      const std::size_t cell = x * form.depth();
      Path<Form> state;
      Cells<Form> added;
      state.read(form, crossing.state + cell);
      state.floor = state.lowest(form);
      if (Form::kBanded && crossing.entering != 0) enter(form, *bands, crossing.entering, state);
      step(form, bands, costs, crossing.penalties + x, state, added);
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

CSTEREO_INLINE unsigned disparity_of(const Bands* bands, unsigned cell) {
  return bands != nullptr ? bands->first[cell / rules::kBandSize] + cell % rules::kBandSize : cell;
}

/// The winning cell of pixel x from exact sums. `last` is what the last path has added to its
/// cells.
inline rules::Winner exact_winner(const PathRow& row, const Selection& selection,
                                  const Bands* bands, int x, const std::uint8_t* last) {
  constexpr std::int16_t kNever = 0x4000;
  std::int16_t sums[kMaxDisparities];
  for (int i = 0, cell = x * row.depth; i < row.depth; i += kShortLanes, cell += kShortLanes) {
    Shorts sum = load_widened(selection.costs + cell);
    sum += ((sum == kPadding) & kNever) + load_widened(last + i) +
           load_widened(selection.scratch + cell);
    for (int path = 0; path < selection.crossings; ++path)
      sum += load_widened(selection.crossed[path] + cell);
    store(sums + i, sum);
  }
  int best = kNever << 16;
  for (int i = 0; i < row.depth; ++i) best = rules::lesser(best, sums[i] << 16 | i);
  const int cell = best & 0xffff, d = disparity_of(bands, cell);
  const rules::Winner winner = {static_cast<std::uint32_t>(best)};
  if (selection.uniqueness_percent == 0) return winner;

  for (int i = rules::greater(cell - 1, 0); i < rules::lesser(cell + 2, row.depth); ++i) {
    if (rules::distance(disparity_of(bands, i), d) <= 1) sums[i] = kNever;
  }
  std::int16_t runner_up = kNever;
  for (int i = 0; i < row.depth; ++i) runner_up = sums[i] < runner_up ? sums[i] : runner_up;
  return winner.against(runner_up, selection.uniqueness_percent);
}

/// The two paths run at once, which hides each one's latency. Until they meet they store what they
/// add; after that, each completes the sums of the pixels that it reaches.
template <typename Form>
class Select {
 public:
  static void run(const PathRow& row, const Selection& selection) {
    const Select self(row, selection);
    Path<Form> rightward = {}, leftward = {};
    const int half = selection.width / 2;
    self.template walk<false>(row, selection, 0, half, rightward, leftward);
    self.template walk<true>(row, selection, half, 2 * half, rightward, leftward);
  }

 private:
  Select(const PathRow& row, const Selection& selection)
      : trusted_below_(selection.uniqueness_percent == 0 ? 255 << 16 : 0),
        form_(row),
        row_(row),
        job_(selection) {}

  template <bool kMet>
  CSTEREO_INLINE void walk(const PathRow& row, const Selection& selection, int begin, int end,
                           Path<Form>& rightward, Path<Form>& leftward) const {
    for (int tile = begin; tile < end; tile += rules::kTileSide) {
      const Bands *ahead = nullptr, *behind = nullptr;
      if (Form::kBanded) {
        ahead = row_.bands + tile / rules::kTileSide;
        behind = row_.bands + (job_.width - 1 - tile) / rules::kTileSide;
        enter(form_, *ahead, 0, rightward);
        enter(form_, *behind, 1, leftward);
      }
      for (int x = tile; x < tile + rules::kTileSide; ++x) {
        visit<kMet>(row, selection, ahead, x, x, rightward);
        visit<kMet>(row, selection, behind, job_.width - 1 - x, job_.width - x, leftward);
      }
    }
  }

  // `row` and `selection` go to the slow path, so that our own copies can stay in registers.
  template <bool kMet>
  CSTEREO_INLINE void visit(const PathRow& row, const Selection& selection, const Bands* bands,
                            int x, int gap, Path<Form>& state) const {
    const std::size_t cell = x * form_.depth();
    Cells<Form> added, sums;
    step(form_, bands, job_.costs + cell, job_.penalties + gap, state, added);
    if (!kMet) return added.write(form_, job_.scratch + cell);

    for (int i = 0; i < form_.count(); ++i) sums.at[i] = added.at[i];
    sums.add(form_, job_.costs + cell);
    sums.add(form_, job_.scratch + cell);
    sums.add(form_, job_.crossed[0] + cell);
    sums.add(form_, job_.crossed[1] + cell);
    for (int path = 2; !Form::kBanded && path < job_.crossings; ++path)
      sums.add(form_, selection.crossed[path] + cell);
    rules::Winner winner = lowest_cell(sums);
    if (__builtin_expect(winner.bits >= trusted_below_, 0)) {
      std::uint8_t last[Form::kMostVectors * kLanes];
      added.write(form_, last);
      winner = exact_winner(row, selection, bands, x, last);
    }
    job_.winners[x] = winner;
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
  const PathRow row_;
  const Selection job_;
};

/// The usual depths have their cells in registers.
template <template <typename> class Job, typename... Arguments>
inline void run_shaped(const PathRow& row, const Arguments&... arguments) {
  if (row.bands != nullptr) return Job<Shape<kBandCells / kLanes, true>>::run(row, arguments...);
  if (row.depth == 32) return Job<Shape<32 / kLanes, false>>::run(row, arguments...);
  if (row.depth == 64) return Job<Shape<64 / kLanes, false>>::run(row, arguments...);
  if (row.depth == 128) return Job<Shape<128 / kLanes, false>>::run(row, arguments...);
  Job<Shape<0, false>>::run(row, arguments...);
}

inline void cross(const PathRow& row, const Crossing& crossing, int begin, int end,
                  const std::uint8_t* costs) {
  run_shaped<Cross>(row, crossing, begin, end, costs);
}

/// Turns the winning cells of a tile's row into disparities.
CSTEREO_INLINE void name_disparities(const Bands& bands, rules::Winner* winners) {
  for (int x = 0; x < rules::kTileSide; x += kQuadLanes) {
    const Quads bits = load<Quads>(winners + x), slots = bits & (kBandCells - rules::kBandSize);
    Quads named = (bits ^ slots) | quads_of(bands.tile.judge({0}).bits);
    for (int slot = 0; slot < rules::kTileBands; ++slot) {
      named |= Quads(slots == quads_of(slot * rules::kBandSize)) & quads_of(bands.first[slot]);
    }
    store(winners + x, named);
  }
}

inline void select(const PathRow& row, const Selection& selection) {
  run_shaped<Select>(row, selection);
  for (int x = 0; row.bands != nullptr && x < selection.width; x += rules::kTileSide) {
    name_disparities(row.bands[x / rules::kTileSide], selection.winners + x);
  }
}

}  // namespace
}  // namespace cpu
}  // namespace cstereo
