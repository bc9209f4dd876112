// Where the colour of a pair's left image lies, for the rules and kernels.
#pragma once

#include "cstereo/image.h"
#include "kernels/rules/colour.h"

namespace cstereo {

/// That of a checked pair's left image, with `u` and `v` at the first samples that the image uses.
/// They are null unless it is YUV. Throws Error for a layout that no frame has.
Chroma chroma_of(const InputImage& left, const InputImage& right);

/// The bytes that `image` uses of a plane of chroma_of(), which begins at `samples`.
InputImage bytes_used(const InputImage& image, const Chroma& chroma, const std::uint8_t* samples);

/// Whether the left image is more than grey.
bool has_colour(const InputImage& left, const InputImage& right);

/// `raw` and `remap` are the left image as an engine reads it, and `chroma` is from chroma_of().
rules::ColourSource colour_source(const rules::RawImage& raw,
                                  rules::Plane<const rules::RemapPoint> remap,
                                  const Chroma& chroma);

/// ChromaPlane::grey for all of row y.
void chroma_row(rules::ChromaPlane plane, int y, std::uint8_t* to);

}  // namespace cstereo
