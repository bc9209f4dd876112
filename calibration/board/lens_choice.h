// Choosing a lens model by cross-validation: by how well it predicts views it was not fitted to.
#pragma once

#include <vector>

#include "calibration/board/adjust.h"

namespace cstereo {
namespace calibration {

struct Solution {
  Bundle bundle;
  double focal_doubt;         ///< As from adjust().
  double left_out_px;         ///< The RMS error of the views when left out, with any penalty.
  std::vector<Optics> folds;  ///< The solutions that each left a third of the views out.
};

/// `models` explain the same views, each with another lens. If there are several, they are tried
/// with fewer terms too. The result's cameras have their trusted angles.
Solution choose_lens(const std::vector<Bundle>& models, const cv::Size& size);

/// True if a rational lens runs to infinity inside the image.
bool has_pole(const Bundle& bundle, const cv::Size& size);

}  // namespace calibration
}  // namespace cstereo
