// From the cameras' pixels to the grey, rectified pair, its margins and its colour.
#pragma once

#include "kernels/launch/launcher.h"
#include "kernels/rules/colour.h"
#include "kernels/rules/margins.h"

namespace cstereo {
namespace kernels {

struct Camera {
  rules::RawImage raw;
  rules::Plane<rules::RemapPoint> remap;  ///< Without data if the image is rectified already.
  rules::Plane<std::uint8_t> grey;
  rules::Margins margins;
};

/// Fills both grey images.
cudaError_t make_grey(const Camera& left, const Camera& right, const Launcher& launcher);

cudaError_t measure_margins(const Camera& left, const Camera& right, const Launcher& launcher);

/// Writes every pixel of the rule's image, with a thread for each.
cudaError_t make_colour(const rules::ColourImage& rule, const Launcher& launcher);

}  // namespace kernels
}  // namespace cstereo
