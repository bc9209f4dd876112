// From a camera's pixels to the grey, rectified pair: the tables that every engine samples with,
// and the sampling on the host.
#pragma once

#include <memory>

#include "cstereo/rectification.h"
#include "lib/rig/raw_image.h"

namespace cstereo {

/// One of RectifyMaps' tables in the fixed point that every engine samples with.
Image<rules::RemapPoint> make_remap_table(const RectifyMaps& maps,
                                          Image<SourcePoint> RectifyMaps::*side);

/// Both of them. All is empty for no rectification.
struct RemapTables {
  std::shared_ptr<const RectifyMaps> maps;
  Image<rules::RemapPoint> left, right;
};

/// Any thread may call this, so that no frame need wait for it. `maps` may be null.
std::shared_ptr<const RemapTables> make_remap_tables(
    const std::shared_ptr<const RectifyMaps>& maps);

/// `input_bits` is as in Options. If the result has the `curve`, the caller fills that in.
rules::Tone tone_of(const rules::RawImage& raw, int input_bits, const std::uint16_t* curve);

/// A checked pair on the host, with its tone curve if it needs one (see rules/tone.h). The images
/// point to the curve, so this cannot be copied.
class TonedPair {
 public:
  TonedPair() = default;
  TonedPair(const TonedPair&) = delete;
  TonedPair& operator=(const TonedPair&) = delete;

  void set(const InputImage& left_image, const InputImage& right_image, int input_bits);

  /// As grey_row for `left` or `right`, but quicker if they have a curve.
  void read_row(rules::RawImage raw, int y, std::uint8_t* to) const;

  rules::RawImage left = {}, right = {};

 private:
  std::uint16_t curve_[rules::Tone::kKnots] = {};
  std::uint8_t levels_[65536] = {};  ///< What the curve makes of each sample.
};

struct RectifiedPair {
  Image<std::uint8_t> left, right;
};

/// What a matcher's Outputs::left and right would be for a checked pair on the host. `maps` may be
/// null.
RectifiedPair rectify_pair(const InputImage& left, const InputImage& right, const RectifyMaps* maps,
                           int input_bits);

}  // namespace cstereo
