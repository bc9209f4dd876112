// Draws the picture for the window and the overlay video: a status bar above a view of the frame.
#pragma once

#include <opencv2/core/core.hpp>
#include <string>
#include <utility>
#include <vector>

#include "cstereo/pipeline.h"
#include "cstereo/view.h"
#include "lib/pipeline/overlay/painter.h"
#include "lib/pipeline/overlay/scene_range.h"

namespace cstereo {
namespace display {

enum class View { Overlay, Map, Pair };

/// All that is shown besides the frame.
struct Captions {
  std::string statistics;  ///< In the bar.
  std::string message;     ///< Briefly, under the bar.
  std::string banner;      ///< Across the view.
  bool stale = false;      ///< The view loses its colours and its distance.
  std::vector<std::pair<std::string, std::string>> help;  ///< Keys and what they do.
  bool has_keys = false;
};

class Screen {
 public:
  View view = View::Overlay;
  double opacity = 0;
  cv::Point pointer{-1, -1};  ///< In the picture. Outside the view, the centre is measured.

  /// The colour scale follows the scene, as a SceneRange does.
  void follow(const Frame& frame);

  /// Fits the colour scale to this frame alone.
  void refit(const Frame& frame);

  /// The overlay that draw() can copy from a frame of this one's size. With any other, as just
  /// after a key, it paints the same picture itself.
  OverlayStyle overlay_style(const Frame& frame) const;

  /// Every view of a frame has the same size, with even sides, as video encoders need.
  const cv::Mat& draw(const Frame& frame, const Captions& captions);

  const cv::Mat& picture() const { return picture_; }

 private:
  void draw_map(const Frame& frame, cv::Mat& area);
  void draw_pair(const Frame& frame, cv::Mat& area);
  void draw_distance(const Frame& frame, cv::Mat& area) const;

  paint::SceneRange scene_;
  cv::Size fitted_size_;
  paint::Painter painter_;
  cv::Mat picture_, left_;
};

}  // namespace display
}  // namespace cstereo
