#pragma once

namespace cstereo {

/// In pixels, either side of 0: what a map's int16_t holds in 1/16 px.
constexpr int kFarthestDisparity = 2047;

}  // namespace cstereo
