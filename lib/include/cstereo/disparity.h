// What a disparity map holds.
#pragma once

#include <cstdint>

namespace cstereo {

/// Left x minus right x of one point, in 1/16 px. Zero is a point at infinity, and verged cameras
/// give negative values.
using Disparity = std::int16_t;

/// Steps of a Disparity in one pixel.
constexpr int kDisparityScale = 16;

/// Marks a pixel with no trustworthy match. No search range reaches it.
constexpr Disparity kInvalidDisparity = INT16_MIN;

}  // namespace cstereo
