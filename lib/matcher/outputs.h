// The one list of the images that a pair can give. Checks, memory and copies all go by it.
#pragma once

#include "cstereo/depth.h"
#include "lib/base/image_checks.h"

namespace cstereo {

struct OutputKind {
  unsigned bit;       ///< Its value in Frame::Output.
  const char* name;   ///< Its field's.
  const char* title;  ///< For messages.
  bool metric;        ///< It needs a baseline, and a Pipeline may decimate it.
};

constexpr OutputKind kDisparityOutput = {1 << 0, "disparity", "the disparity output", false};

/// For each kind, calls `visit(kind, view...)` with the view of that name in each of `sets`, which
/// may be DepthOutputs or Frames.
template <typename Visit, typename... Sets>
void each_output(Visit&& visit, Sets&... sets) {
  visit(kDisparityOutput, sets.disparity...);
  visit(OutputKind{1 << 1, "confidence", "the confidence output", false}, sets.confidence...);
  visit(OutputKind{1 << 2, "left", "the left output", false}, sets.left...);
  visit(OutputKind{1 << 3, "right", "the right output", false}, sets.right...);
  visit(OutputKind{1 << 4, "depth_m", "the depth_m output", true}, sets.depth_m...);
  visit(OutputKind{1 << 5, "depth_mm", "the depth_mm output", true}, sets.depth_mm...);
  visit(OutputKind{1 << 6, "points", "the points output", true}, sets.points...);
}

inline bool wants_any(const MetricOutputs& outputs) {
  return !outputs.depth_m.empty() || !outputs.depth_mm.empty() || !outputs.points.empty();
}

/// Throws Error, naming `what`, unless the rules can address the view's pixels.
template <typename Pixel>
void check_view(const char* what, const ImageView<Pixel>& view) {
  check_layout(what, view.data, view.width, view.height, view.pitch_bytes, sizeof(Pixel),
               alignof(Pixel));
  if (view.pitch_bytes % sizeof(Pixel) == 0) return;
  throw Error(std::string(what) + " needs a pitch that is a multiple of " +
              std::to_string(sizeof(Pixel)) + " bytes");
}

}  // namespace cstereo
