// The picture that guides the person holding the board.
#pragma once

#include <opencv2/core/core.hpp>
#include <string>
#include <vector>

#include "cstereo/capture.h"
#include "cstereo/chessboard.h"

namespace cstereo {
namespace display {

/// Both images side by side under `caption`, with the corners found now and, so that the gaps show,
/// those of the views taken.
cv::Mat draw_preview(const CapturedPair& pair, const BoardView& now,
                     const std::vector<BoardView>& taken, const std::string& caption);

}  // namespace display
}  // namespace cstereo
