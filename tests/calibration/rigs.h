// Rigs whose truth is known, and what they see of a chessboard. OpenCV does all the projecting, so
// that our lens models are checked against another's.
#pragma once

#include <opencv2/core/core.hpp>
#include <vector>

#include "cstereo/chessboard.h"
#include "cstereo/io.h"
#include "tests/common/environment.h"

namespace cstereo {
namespace test {

/// 640x480, 0.1 m wide, slightly askew, and with no two values alike.
Rig sample_rig(Lens lens = Lens::RadialTangential);

cv::Mat camera_matrix(const Camera& camera);
cv::Mat distortion_of(const Camera& camera);
cv::Matx33d rotation_matrix(const Rotation& rotation);

/// Expects the same cameras and pose, to the last few digits.
void expect_same_rig(const Rig& found, const Rig& truth);

/// Where points in the left camera's axes land in one camera's raw image.
Corners project_points(const Rig& rig, bool right, const std::vector<cv::Point3d>& points);

/// From the axes of a board, with their origin at its centre, to the left camera's.
struct BoardPose {
  cv::Matx33d rotation;
  cv::Vec3d translation;
};

/// Seeded poses, tilted and spread over the image, in which both cameras see the whole board.
std::vector<BoardPose> board_poses(const Rig& rig, const Board& board, int count);

BoardView true_view(const Rig& rig, const Board& board, const BoardPose& pose);

/// Where each pixel of a camera looks.
using Rays = cv::Mat_<cv::Vec3d>;

cv::Mat render_board(const Rays& rays, const Board& board, const BoardPose& pose);

std::vector<ImagePair> render_boards(const Rig& rig, const Board& board,
                                     const std::vector<BoardPose>& poses);

}  // namespace test
}  // namespace cstereo
