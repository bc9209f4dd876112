// Optional: a Matcher that stands in for OpenCV's. Needs OpenCV 3 or later, which has the
// interface.
#pragma once

#include <algorithm>
#include <opencv2/calib3d/calib3d.hpp>

#include "cstereo/matcher.h"
#include "cstereo/opencv.h"

namespace cstereo {

/// A cv::StereoSGBM, and so a cv::StereoMatcher, that matches with cstereo:
///
///     cv::Ptr<cv::StereoMatcher> matcher = cstereo::StereoSGBM::create(0, 128);
///
/// The map is CV_16SC1 in 1/16 px, with (minDisparity - 1) * 16 where there is no value. Images are
/// those that input_of() takes. Errors are a Matcher's, and compute() reports an impossible
/// setting.
///
/// The range, the uniqueness ratio and the speckle window keep OpenCV's meaning. The left-right
/// check is off if disp12MaxDiff is negative, or as wide as the range. The other settings tune
/// OpenCV's own costs: they are remembered, and change nothing.
class StereoSGBM : public cv::StereoSGBM {
 public:
  /// cv::StereoSGBM::create's arguments. Filters that are left out are the default preset's.
  static cv::Ptr<StereoSGBM> create(int min_disparity = 0, int disparities = 16, int block_size = 3,
                                    int p1 = 0, int p2 = 0, int disp12_max_diff = 0,
                                    int pre_filter_cap = 0, int uniqueness_ratio = kFromPreset,
                                    int speckle_window_size = kFromPreset, int speckle_range = 0,
                                    int mode = MODE_SGBM) {
    const cv::Ptr<StereoSGBM> made = create(Options());
    made->setMinDisparity(min_disparity);
    made->setNumDisparities(disparities);
    made->setDisp12MaxDiff(disp12_max_diff);
    if (uniqueness_ratio >= 0) made->setUniquenessRatio(uniqueness_ratio);
    if (speckle_window_size >= 0) made->setSpeckleWindowSize(speckle_window_size);
    made->idle_ = {block_size, p1, p2, pre_filter_cap, speckle_range, mode};
    return made;
  }

  /// With any of cstereo's settings, such as a preset or a rig's rectification.
  static cv::Ptr<StereoSGBM> create(const Options& options) {
    return cv::Ptr<StereoSGBM>(new StereoSGBM(options));
  }

  void compute(cv::InputArray left, cv::InputArray right, cv::OutputArray disparity) override {
    const cv::Mat left_image = left.getMat(), right_image = right.getMat();
    apply_settings();
    const RectifyMaps* maps = options_.rectification.get();
    disparity.create(maps ? cv::Size(maps->left.width(), maps->left.height()) : left_image.size(),
                     CV_16SC1);
    const cv::Mat pixels = disparity.getMat();
    const ImageView<Disparity> map = view_of<Disparity>(pixels);
    matcher_.compute(input_of(left_image), input_of(right_image), map);
    const auto no_value = static_cast<Disparity>((options_.min_disparity - 1) * kDisparityScale);
    for (int y = 0; y < map.height; ++y) {
      std::replace(map.row(y), map.row(y) + map.width, kInvalidDisparity, no_value);
    }
  }

  int getMinDisparity() const override { return options_.min_disparity; }
  void setMinDisparity(int value) override { options_.min_disparity = value; }
  int getNumDisparities() const override { return options_.disparities; }
  void setNumDisparities(int value) override { options_.disparities = value; }
  int getUniquenessRatio() const override { return options_.uniqueness_percent; }
  void setUniquenessRatio(int value) override { options_.uniqueness_percent = value; }
  int getDisp12MaxDiff() const override { return disp12_max_diff_; }
  void setDisp12MaxDiff(int value) override { disp12_max_diff_ = value; }

  // OpenCV counts the largest island that goes, and Options the smallest that stays.
  int getSpeckleWindowSize() const override { return std::max(options_.speckle_size - 1, 0); }
  void setSpeckleWindowSize(int value) override {
    options_.speckle_size = value > 0 ? std::min(value, kMaxImageSide * kMaxImageSide - 1) + 1 : 0;
  }

  int getBlockSize() const override { return idle_.block_size; }
  void setBlockSize(int value) override { idle_.block_size = value; }
  int getP1() const override { return idle_.p1; }
  void setP1(int value) override { idle_.p1 = value; }
  int getP2() const override { return idle_.p2; }
  void setP2(int value) override { idle_.p2 = value; }
  int getPreFilterCap() const override { return idle_.pre_filter_cap; }
  void setPreFilterCap(int value) override { idle_.pre_filter_cap = value; }
  int getSpeckleRange() const override { return idle_.speckle_range; }
  void setSpeckleRange(int value) override { idle_.speckle_range = value; }
  int getMode() const override { return idle_.mode; }
  void setMode(int value) override { idle_.mode = value; }

 private:
  struct Idle {
    int block_size, p1, p2, pre_filter_cap, speckle_range, mode;
  };

  explicit StereoSGBM(const Options& options)
      : matcher_(options),
        options_(matcher_.options()),
        disp12_max_diff_(options.left_right_check ? 0 : -1) {}

  // Programs often call every setter before every frame, so only a change makes a new Matcher.
  void apply_settings() {
    options_.left_right_check =
        disp12_max_diff_ >= 0 && disp12_max_diff_ < disparities_for(options_, 0);
    const Options& used = matcher_.options();
    if (used.min_disparity != options_.min_disparity || used.disparities != options_.disparities ||
        used.uniqueness_percent != options_.uniqueness_percent ||
        used.speckle_size != options_.speckle_size ||
        used.left_right_check != options_.left_right_check) {
      matcher_ = Matcher(options_);
    }
  }

  Matcher matcher_;
  Options options_;
  int disp12_max_diff_;
  Idle idle_ = {3, 0, 0, 0, 0, MODE_SGBM};
};

}  // namespace cstereo
