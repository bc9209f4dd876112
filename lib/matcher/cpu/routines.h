// The CPU engine's inner loops. rows/ holds their one text, which is compiled once for each
// instruction set; everything else in this folder is plain C++ that calls them through a table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "kernels/rules/output.h"
#include "lib/matcher/engine_setup.h"
#include "lib/matcher/plan.h"

namespace cstereo {
namespace cpu {

/// The bytes of the widest vector. Rows are padded to a multiple of it.
constexpr int kMostLanes = 32;

/// The cost of a cell that only pads a block's cells to whole vectors.
constexpr std::uint8_t kPadding = 255;

using rules::kNoMatch;

/// Replaces each of `values` by its entry in `table`. Four at a time share a store.
inline void look_up(const std::uint16_t* table, int count, std::uint16_t* values) {
  std::uint16_t* const end = values + count;
  for (; end - values >= 4; values += 4) {
    const std::uint16_t four[] = {table[values[0]], table[values[1]], table[values[2]],
                                  table[values[3]]};
    std::memcpy(values, four, sizeof four);
  }
  for (; values != end; ++values) *values = table[*values];
}

/// One row of descriptors to make. `centres` is in a denoised image, and the outputs have room for
/// `count` rounded up to a vector.
struct DescribeRow {
  const std::int16_t* centres;
  int stride, count;
  bool paired;  ///< The row below shares them.
  const rules::Adaptation* adaptation;
  const std::uint16_t* levels;  ///< The adaptation's, for this image.
  std::uint32_t* words;
  std::uint8_t* level;  ///< Null for the right image.
};

/// A row's descriptors as the costs read them: a plane for each byte, `stride` apart. The right
/// image is mirrored, so that a pixel's costs read it at rising addresses, and its bytes are split
/// into the digits that count_differences takes.
struct CostRow {
  int disparities;
  int bytes;  ///< Of a descriptor.
  int stride;
  int origin;  ///< Left column x meets right column `origin - x + d`.
  std::uint8_t *left, *right;

  /// An odd number of cache lines, so that the planes do not crowd a few sets of the cache.
  static int stride_for(int columns) { return (rules::divide_up(columns, 64) | 1) * 64; }
};

/// What all the paths over one row share. Rows of cells are [x][depth] bytes.
struct PathRow {
  int depth;
  bool saturates;  ///< A cost plus P2 may not fit in a byte.
};

/// One step of the paths that cross a row in one direction.
struct Crossing {
  const std::uint16_t* penalties;  ///< Into each block, as in rules::PenaltyTable.
  std::uint8_t* state;             ///< The paths' values, updated in place.
  std::uint8_t* added;             ///< Receives each cell's L - C.
  bool far;                        ///< `added` will not be read soon, so it bypasses the cache.
};

/// The two paths along a row, and the choice of its winners.
struct RowSums {
  int width;  ///< A multiple of kMostLanes.
  const std::uint8_t* costs;
  const std::uint16_t* penalties;  ///< Entry x lies between blocks x - 1 and x.
  const std::uint8_t* crossed[6];  ///< What the other paths have added.
  int crossings;
  rules::Selection selection;
  std::uint8_t* scratch;  ///< A row of cells.
  rules::Winner* winners;
};

/// A row of matches or of estimates, within planes that have holes all round them. An estimate's
/// `quality` is its confidence.
struct MatchRow {
  std::int16_t *disparity, *quality;
  std::int16_t* level;     ///< The same planes in both.
  std::uint8_t* evidence;  ///< Of estimates only.
  int width, stride;
};

/// A column of a window: three rows' descriptors, and a zero.
struct alignas(16) WindowColumn {
  std::uint32_t words[4];
};

struct ConsistencyScratch {
  static constexpr int kRows = 6;

  std::uint32_t* claims;  ///< One for each quad.
  std::uint32_t* owners;  ///< One for each of rules::Consistency::claims.
  std::uint32_t* met;     ///< Two for each quad.
  std::int16_t* rows;
  int stride;
};

/// Connected components as a forest with a node for each run of joined quads, at the index of its
/// first.
struct ComponentNode {
  std::int32_t link;  ///< Minus the size at a root, and else one more than the parent's index.
  std::int32_t evidence;
};
struct ComponentRow {
  ComponentNode* nodes;
  int first;  ///< The index of the row's quad 0. Rows are `MatchRow::stride` apart.
  rules::Speckles rule;
};

struct Routines {
  int lanes;  ///< A block's cells are padded to a multiple of this.

  /// For the public stage: copies `count` pixels from column `first` on, rightward or leftward by
  /// `step`, as grey less 128. Columns beyond an edge repeat it.
  void (*pad_row)(const std::uint8_t* row, int width, int first, int step, int count,
                  std::uint8_t* to);
  /// Fills one image's part of `to` from such rows, which are `stride` apart.
  void (*centre_census)(const std::uint8_t* pixels, int stride, int count, bool is_left,
                        const CostRow& to);
  void (*export_cells)(const std::uint8_t* cells, int count, int cell_bytes, void* to);

  /// rules::denoised for `count` columns of row y from `first` on. `scratch` has two more.
  void (*denoise)(const rules::Grey& image, int first, int y, int count,
                  rules::DenoiseLimits limits, std::int16_t* scratch, std::int16_t* to);
  void (*describe)(const DescribeRow& row);
  /// Fills `to` for row y of the blocks. `scratch` has room for a row of either image's words.
  void (*merge_blocks)(const rules::Blocks& blocks, const rules::Descriptors& descriptors, int y,
                       std::uint32_t* scratch, const CostRow& to);

  /// Writes the cells of `count` left columns that are `step` apart, from `first` on.
  void (*costs)(const CostRow& row, int first, int step, int count, std::uint8_t* cells);

  /// `costs` start at block `begin`.
  void (*cross)(const PathRow& row, const Crossing& crossing, int begin, int end,
                const std::uint8_t* costs);
  void (*select)(const PathRow& row, const RowSums& sums);

  /// Makes what this thread wrote past the cache visible to others.
  void (*flush)();

  /// Row y of the coarse image.
  void (*shrink)(const rules::Grey& image, int scale_shift, int y, std::uint8_t* to);
  /// Row y of the quads. `scratch` has room for a padded row of each image's descriptors.
  void (*verify)(const rules::Verification& rule, int y, WindowColumn* scratch, rules::Winner* to);

  void (*check_consistency)(const rules::Consistency& rule, int y, const rules::Winner* winners,
                            const ConsistencyScratch& scratch, const MatchRow& to);
  void (*draw_together)(const rules::Smoothing& rule, const MatchRow& from, std::int16_t* to);
  void (*smooth)(const rules::Smoothing& rule, int alike_grey, const MatchRow& from,
                 const MatchRow& to);

  /// Plants the row's runs, joins them to those of the row above, or does both.
  void (*label_components)(const ComponentRow& components, const MatchRow& row, bool plant,
                           bool join);
  void (*erase_speckles)(const ComponentRow& components, const MatchRow& row);

  /// From row y of the quads to its rows of pixels, each padded to two vectors. `scratch` has room
  /// for four such rows of bytes.
  void (*upsample)(const rules::Upsampling& rule, int y, const MatchRow& from,
                   std::uint8_t* scratch, const MatchRow& to);
};

/// Null if this build or this processor lacks the instruction set. Auto is the best that it has.
const Routines* routines_for(CpuEngine engine);

/// Only for routines_for, which knows whether they may run.
const Routines& portable_routines();
const Routines& avx2_routines();
const Routines& neon_routines();

}  // namespace cpu
}  // namespace cstereo
