// Draws the picture for the window and the overlay video: a status bar above a view of the result.
#pragma once

#include <opencv2/core/core.hpp>
#include <string>
#include <utility>
#include <vector>

#include "apps/cstereo/live/stage.h"
#include "cstereo/view.h"

namespace cstereo {
namespace app {
namespace live {

enum class View { Overlay, Map, Pair };

/// Throws UsageError.
View parse_view(const std::string& name);

/// All that is shown besides the result.
struct Captions {
  std::string statistics;  ///< In the bar.
  std::string message;     ///< Briefly, under the bar.
  std::string banner;      ///< Across the view.
  bool stale = false;      ///< The view loses its colours and its distance.
  std::vector<std::pair<std::string, std::string>> help;  ///< Keys and what they do.
  std::vector<std::string> warnings;                      ///< Under the banner.
  bool has_keys = false;
};

class Screen {
 public:
  View view = View::Overlay;
  double opacity = ViewStyle().opacity;
  cv::Point pointer{-1, -1};  ///< In the picture. Outside the view, the centre is measured.

  /// Widens the colour scale to hold this result, so that it settles instead of flickering.
  void follow(const Result& result);

  /// Fits the colour scale to this result alone.
  void refit(const Result& result);

  /// Every view of a result has the same size, with even sides, as video encoders need.
  const cv::Mat& draw(const Result& result, const Captions& captions);

  const cv::Mat& picture() const { return picture_; }

 private:
  void draw_map(const Result& result, cv::Mat& area);
  void draw_pair(const Result& result, cv::Mat& area);
  void draw_distance(const Result& result, cv::Mat& area) const;

  ViewStyle style_;
  cv::Size fitted_size_;
  cv::Mat picture_, left_, map_;
};

}  // namespace live
}  // namespace app
}  // namespace cstereo
