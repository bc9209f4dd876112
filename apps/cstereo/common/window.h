// The one window of `live` or `calibrate`, on OpenCV's highgui. For the main thread only.
#pragma once

#include <opencv2/core/core.hpp>
#include <string>

namespace cstereo {
namespace display {

class Window {
 public:
  static constexpr int kNoKey = -1, kEscape = 27;

  /// Throws Error, ending in `remedy`, if there is no display. The window opens with the first
  /// picture.
  Window(std::string title, const std::string& remedy);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  void show(const cv::Mat& picture);

  /// Lets the window work, and returns a typed character or kNoKey. Closing it types kEscape.
  int poll();

  /// In the picture's pixels; (-1, -1) until the pointer has been over it.
  cv::Point pointer() const { return pointer_; }

 private:
  bool was_closed();

  std::string title_;
  cv::Size size_;
  cv::Point pointer_{-1, -1};
  bool seen_visible_ = false, closed_ = false;
};

}  // namespace display
}  // namespace cstereo
