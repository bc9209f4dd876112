// The speckle filter. Vectors find where runs of joined quads start and where they touch the row
// above; only those few places are visited one by one.
#pragma once

#include "lib/matcher/cpu/rows/simd.h"

namespace cstereo {
namespace cpu {
namespace {

CSTEREO_INLINE Shorts joined(const std::int16_t* a, const std::int16_t* b, Shorts step) {
  return distance(load<Shorts>(a), load<Shorts>(b)) <= step;
}

/// Bit 2 * i is lane i.
CSTEREO_INLINE unsigned quad_bits(Shorts mask) {
  return lane_bits(Bytes(mask)) & 0x55555555U;
}

CSTEREO_INLINE int root_of(const ComponentNode* nodes, int node) {
  while (nodes[node].link > 0) node = nodes[node].link - 1;
  return node;
}

/// Evidence beyond `enough` changes nothing, and a large image's would overflow.
CSTEREO_INLINE void grow(ComponentNode& root, int size, int evidence, int enough) {
  root = {root.link - size, rules::lesser(root.evidence + evidence, enough)};
}

/// Hangs the smaller tree under the larger, which keeps trees shallow.
CSTEREO_INLINE void unite(ComponentNode* nodes, int a, int b, int enough) {
  if (a == b) return;
  if (nodes[a].link > nodes[b].link) std::swap(a, b);
  grow(nodes[a], -nodes[b].link, nodes[b].evidence, enough);
  nodes[b].link = a + 1;
}

/// Adds quads `begin` to `end` of a row to the component that they belong to.
CSTEREO_INLINE void add_run(ComponentNode& root, const MatchRow& row, int begin, int end,
                            int enough) {
  int evidence = 0;
  if (row.disparity[begin] >= 0) {
    for (int x = begin; x < end && root.evidence + evidence < enough; ++x)
      evidence += row.evidence[x];
  }
  grow(root, end - begin, evidence, enough);
}

inline void label_components(const ComponentRow& components, const MatchRow& row, bool plant,
                             bool join) {
  const Shorts step = shorts_of(components.rule.step_x), down = shorts_of(components.rule.step_y);
  ComponentNode* nodes = components.nodes;
  const int enough = components.rule.least_evidence;
  const int first = components.first, first_above = first - row.stride;
  int start = 0, start_above = 0;
  // A stretch of holes is a run too, which touches nothing. One ends every row.
  if (plant) nodes[first] = {};
  for (int x = 0; x <= row.width; x += kShortLanes) {
    const std::int16_t *here = row.disparity + x, *above = here - row.stride;
    const Shorts goes_on = joined(here, here - 1, step),
                 goes_on_above = joined(above, above - 1, step);
    const Shorts touched = goes_on & goes_on_above & joined(here - 1, above - 1, down);
    const Shorts touches = joined(here, above, down) & (load<Shorts>(here) >= 0) & ~touched;
    const unsigned starts = quad_bits(~goes_on),
                   starts_above = join ? quad_bits(~goes_on_above) : 0;
    const unsigned links = join ? quad_bits(touches) : 0;
    for (unsigned events = starts | starts_above | links; events != 0; events &= events - 1) {
      const int bit = __builtin_ctz(events), at = x + bit / 2;
      if ((starts >> bit & 1) != 0) {
        if (plant) {
          add_run(nodes[root_of(nodes, first + start)], row, start, at, enough);
          nodes[first + at] = {};
        }
        start = at;
      }
      if ((starts_above >> bit & 1) != 0) start_above = at;
      if ((links >> bit & 1) != 0)
        unite(nodes, root_of(nodes, first_above + start_above), root_of(nodes, first + start),
              enough);
    }
  }
}

inline void erase_speckles(const ComponentRow& components, const MatchRow& row) {
  const Shorts step = shorts_of(components.rule.step_x);
  int start = 0;
  for (int x = 0; x <= row.width; x += kShortLanes) {
    const std::int16_t* here = row.disparity + x;
    for (unsigned starts = quad_bits(~joined(here, here - 1, step)); starts != 0;
         starts &= starts - 1) {
      const int at = x + __builtin_ctz(starts) / 2;
      const ComponentNode root =
          components.nodes[root_of(components.nodes, components.first + start)];
      if (!components.rule.keeps(-root.link, root.evidence)) {
        std::fill(row.disparity + start, row.disparity + at, kNoMatch);
      }
      start = at;
    }
  }
}

}  // namespace
}  // namespace cpu
}  // namespace cstereo
