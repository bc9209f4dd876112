#include <opencv2/imgproc/imgproc.hpp>

#include "cstereo/io.h"
#include "cstereo/opencv.h"

namespace cstereo {

Image<std::uint8_t> read_mask(const std::string& path) {
  cv::Mat grey = read_image(path);
  if (grey.channels() == 3) cv::cvtColor(grey, grey, cv::COLOR_BGR2GRAY);
  double brightest = 0;
  cv::minMaxLoc(grey, nullptr, &brightest);
  Image<std::uint8_t> mask(grey.cols, grey.rows);
  cv::Mat kept = mat_of(mask.view());
  cv::compare(grey, brightest / 2, kept, cv::CMP_GT);
  return mask;
}

}  // namespace cstereo
