// A ray caster for rectified stereo pairs with exact ground truth. It draws no random numbers.
#pragma once

#include <vector>

#include "data/renderer/materials.h"
#include "data/renderer/shapes.h"

namespace cstereo {
namespace renderer {

struct Object {
  std::shared_ptr<Shape> shape;
  Material material;
  Vector centre;
  cv::Matx33d to_own_axes;
};

/// An object turned about the vertical through its centre.
Object placed(std::shared_ptr<Shape> shape, Material material, const Vector& centre,
              double turn_rad = 0);

using Scene = std::vector<Object>;

/// Two ideal cameras with their principal points at the images' centres.
struct StereoCamera {
  cv::Size size;
  double focal_px, baseline_m;
  Vector position;   ///< Of the left camera.
  double pitch_rad;  ///< Positive looks down.
};

struct Picture {
  cv::Mat left, right;  ///< 8-bit BGR.
};

/// Averages `samples` x `samples` rays for each pixel.
Picture render(const Scene& scene, const StereoCamera& camera, int samples);

struct Truth {
  cv::Mat_<float> disparity_px;  ///< At each left pixel's centre; 0 where it sees nothing.
  cv::Mat_<uchar> visibility;    ///< 255 where both cameras see the point, 128 where one does.
};

Truth render_truth(const Scene& scene, const StereoCamera& camera);

}  // namespace renderer
}  // namespace cstereo
