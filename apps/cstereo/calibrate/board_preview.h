// The picture that guides the person holding the board, in a window or on a page.
#pragma once

#include <opencv2/core/core.hpp>
#include <string>

#include "calibration/board/coverage.h"
#include "cstereo/capture.h"

namespace cstereo {
namespace display {

/// Both images side by side, with the corners found now. The cells where the board has been are
/// green, so that the gaps show.
cv::Mat draw_preview(const CapturedPair& pair, const BoardView& now, const Coverage& left,
                     const Coverage& right);

cv::Mat with_caption(const cv::Mat& picture, const std::string& caption);

}  // namespace display
}  // namespace cstereo
