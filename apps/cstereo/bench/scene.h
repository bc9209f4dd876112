// A made-up pair of any size, for timing and for tests.
#pragma once

#include "cstereo/disparity.h"
#include "cstereo/image.h"

namespace cstereo {
namespace bench {

struct Scene {
  Image<std::uint8_t> left, right;
  Image<Disparity> truth;  ///< Also where the right camera cannot see the point.
};

/// A textured floor that rises to a far wall, with boxes before it and some sensor noise. Its
/// disparities spread over the given range. The same arguments give the same scene.
Scene make_scene(int width, int height, int min_disparity, int disparities, unsigned seed = 1);

}  // namespace bench
}  // namespace cstereo
