// Models that fit the boards equally well can be far apart where no board was. So a good fit says
// nothing of the rest of the image, but how far they agree does.
#pragma once

#include <vector>

#include "calibration/board/adjust.h"

namespace cstereo {
namespace calibration {

/// Sets each camera's trusted angle: as far as its boards reached, and on until one of the `rivals`
/// gives another depth. There is no limit if that is outside the image.
void limit_to_agreement(Bundle& bundle, const std::vector<Optics>& rivals, const cv::Size& size);

/// The part of the rectified images that lies beyond a camera's trusted angle.
double untrusted_part(const Rig& rig, const RectifiedView& view);

}  // namespace calibration
}  // namespace cstereo
