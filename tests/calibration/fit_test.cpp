// Frames of another size than the calibrated one, and rigs that need an unusual view.
#include <opencv2/imgproc/imgproc.hpp>

#include "cstereo/camera_info.h"
#include "cstereo/opencv.h"
#include "cstereo/pipeline.h"
#include "tests/calibration/sample_files.h"

namespace cstereo {
namespace test {
namespace {

using Fit = CalibrationHints::Fit;

Calibration load(const Rig& rig, Fit fit = Fit::Auto, double field_of_view_deg = 0) {
  const TempFolder folder;
  CalibrationHints hints;
  hints.fit = fit;
  hints.field_of_view_deg = field_of_view_deg;
  return Calibration({folder.write("rig.yaml", to_yaml(rig))}, hints);
}

// The disparity at which a point in the left camera's axes is found, having checked that both
// rectified images show it there.
double disparity_of(const Rig& rig, const cv::Point3d& point) {
  const Rectification made = rectify(rig);
  const RectifiedGeometry& g = made.geometry();
  const cv::Vec3d p = rotation_matrix(made.view.left_rotation) * cv::Vec3d(point);
  const double x = g.left_cx_px + g.focal_px * p[0] / p[2], disparity = g.disparity_px(p[2]);
  const int y = cvRound(g.cy_px + g.focal_y_px * p[1] / p[2]);
  for (const bool right : {false, true}) {
    const cv::Point at(cvRound(right ? x - disparity : x), y);
    if (!cv::Rect(0, 0, g.width, g.height).contains(at)) return NAN;
    const SourcePoint ours = (right ? made.maps->right : made.maps->left)(at.x, at.y);
    const SourcePoint truth = project_points(rig, right, {point})[0];
    EXPECT_LT(std::hypot(ours.x - truth.x, ours.y - truth.y), 1);
  }
  return disparity;
}

TEST(Fit, AFewRowsFewerAreACropThatKeepsEveryPointInItsPlace) {
  Rig whole = sample_rig();
  whole.view = rectify(whole).view;
  const Rig cut = load(whole).rig_for(640, 400);
  const cv::Point3d point(0.3, -0.69, 3);
  EXPECT_NEAR(project_points(cut, true, {point})[0].y,
              project_points(whole, true, {point})[0].y - 40, 1e-3);
  EXPECT_NEAR(disparity_of(cut, point), disparity_of(whole, point), 1e-6);
  EXPECT_EQ(rectify(cut).geometry().height, 400);
  EXPECT_NEAR(rectify(cut).geometry().cy_px, whole.view.geometry.cy_px - 40, 1e-6);
}

TEST(Fit, WhatTheSizesDoNotSettleMustBeSaid) {
  const Rig rig = sample_rig();
  for (const cv::Size& size : {cv::Size(480, 360), {640, 360}, {560, 480}, {320, 200}}) {
    const auto left = [&](Fit fit) { return load(rig, fit).rig_for(size.width, size.height).left; };
    EXPECT_TRUE(contains(error_of([&] { left(Fit::Auto); }), "hints.fit=crop"));
    EXPECT_NEAR(left(Fit::Scale).fx_px, rig.left.fx_px * size.width / 640, 1e-9);
    EXPECT_NEAR(left(Fit::Scale).fy_px, rig.left.fy_px * size.height / 480, 1e-9);
    EXPECT_EQ(left(Fit::Crop).fx_px, rig.left.fx_px);
    EXPECT_NEAR(left(Fit::Crop).cx_px, rig.left.cx_px - (640 - size.width) / 2.0, 1e-9);
  }
  EXPECT_EQ(load(rig).rig_for(160, 120).left.fx_px, rig.left.fx_px / 4);
  EXPECT_EQ(load(rig, Fit::Crop).rig_for(320, 240).left.fx_px, rig.left.fx_px);
}

// A wall at 2 m, as the rig's cameras see it.
ImagePair wall_seen_by(const Rig& rig) {
  cv::Mat texture(300, 400, CV_8U);
  cv::RNG(1).fill(texture, cv::RNG::UNIFORM, 20, 235);
  const auto seen = [&](const Camera& camera, double x_m) {
    const double across = 300 / camera.fx_px;  // Texels a pixel, at 150 a metre.
    const cv::Matx23d to_texture(across, 0, 200 + 150 * x_m - across * camera.cx_px, 0, across,
                                 150 - across * camera.cy_px);
    cv::Mat image;
    cv::warpAffine(texture, image, to_texture, {rig.width, rig.height},
                   cv::INTER_CUBIC | cv::WARP_INVERSE_MAP);
    return image;
  };
  return {seen(rig.left, 0), seen(rig.right, -rig.translation_m[0])};
}

TEST(Fit, TheRowsTellACropFromAScalingOfTheSameShape) {
  Rig rig;
  rig.width = 480;
  rig.height = 320;
  rig.left = {600, 600, 238, 156};
  rig.right = {600, 600, 241, 163};
  rig.translation_m = {{-0.06, 0, 0}};
  const auto depth_m = [&](const ImagePair& pair, const cv::Size& size, bool crop) {
    const cv::Rect middle((cv::Point(480, 320) - cv::Point(size)) / 2, size);
    ImagePair frames = {pair.left(middle), pair.right(middle)};
    if (!crop) {
      frames = {};
      cv::resize(pair.left, frames.left, size, 0, 0, cv::INTER_AREA);
      cv::resize(pair.right, frames.right, size, 0, 0, cv::INTER_AREA);
    }
    Options options;
    options.disparities = 32;
    Pipeline pipeline(options);
    pipeline.set_rig(load(rig));
    pipeline.prepare(size.width, size.height);
    const TimedPair timed(input_of(frames.left), input_of(frames.right), 0);
    return pipeline.process(timed, Frame::kDepthM).depth_m(size.width / 2, size.height / 2);
  };
  const ImagePair wall = wall_seen_by(rig);
  for (const cv::Size& size : {cv::Size(240, 160), {360, 240}}) {
    for (const bool crop : {false, true})
      EXPECT_NEAR(depth_m(wall, size, crop), 2, 0.06) << size << crop;
  }
}

TEST(Fit, RowsThatDoNotTellLeaveOnlyAWholeFactorBelieved) {
  const auto settle = [](int width, double if_scaled_px, double if_cropped_px) {
    Notes notes;
    const Rig whole = sample_rig(), guess = load(whole)(width, width * 3 / 4, &notes);
    const auto error_px = [&](const Rig& rig) {
      return rig.left.fx_px == whole.left.fx_px ? if_cropped_px : if_scaled_px;
    };
    return guess.settle(error_px, &notes).left.fx_px / whole.left.fx_px;
  };
  EXPECT_EQ(settle(320, NAN, NAN), 0.5);
  EXPECT_EQ(settle(320, 2, 3), 0.5);
  EXPECT_THROW(settle(320, 3, 0.8), Error);
  EXPECT_THROW(settle(320, 0.5, 0.1), Error);
  EXPECT_THROW(settle(480, NAN, NAN), Error);
  EXPECT_THROW(settle(480, 0.1, 0.5), Error);
  EXPECT_THROW(settle(480, 0.8, 3), Error);
}

TEST(Fit, AFocalLengthIsThatOfTheFirstFrames) {
  CalibrationHints hints;
  hints.focal_px = 500;
  hints.baseline_m = 0.1;
  const Calibration calibration({}, hints);
  Notes notes;
  EXPECT_EQ(calibration(640, 480, &notes).left.fx_px, 500);
  EXPECT_EQ(calibration(320, 240, &notes).left.fx_px, 250);
  EXPECT_EQ(calibration(632, 476, &notes).left.fx_px, 500);
  EXPECT_THROW(calibration(480, 480, &notes), Error);
}

TEST(View, HasTheFieldThatWasAskedFor) {
  for (const int width : {640, 320}) {
    for (const double degrees : {40, 150}) {
      const Rig rig =
          load(sample_rig(Lens::Equidistant), Fit::Auto, degrees).rig_for(width, width * 3 / 4);
      const RectifiedGeometry g = rectify(rig).geometry();
      const double span = std::atan((g.left_cx_px + 0.5) / g.focal_px) +
                          std::atan((width - 0.5 - g.left_cx_px) / g.focal_px);
      EXPECT_NEAR(span * 180 / CV_PI, degrees, 1e-6);
    }
  }
  EXPECT_THROW(load(sample_rig(), Fit::Auto, 180), OptionError);
}

TEST(View, OfToedInCamerasHoldsWhereTheyLookWithinTheUsualSearch) {
  Rig rig;
  rig.width = 640;
  rig.height = 480;
  rig.left = rig.right = {800, 800, 319.5, 239.5};
  const double half = 15 * CV_PI / 180, c = std::cos(2 * half), s = std::sin(2 * half);
  rig.rotation = {{c, 0, s, 0, 1, 0, -s, 0, c}};
  rig.translation_m = {{-0.3 * std::cos(half), 0, 0.3 * std::sin(half)}};
  for (const double along_axis_m : {0.55, 0.58, 0.65})
    EXPECT_NEAR(disparity_of(rig, {0, 0, along_axis_m}), 64, 63) << along_axis_m;
  EXPECT_TRUE(contains(load(rig).notes().at(0), "toed in"));
}

TEST(View, OfPixelsThatAreNotSquareKeepsBothResolutions) {
  Rig rig;
  rig.width = 960;
  rig.height = 270;
  rig.left = {970, 485, 462, 148.75};
  rig.right = {970, 485, 575, 162.75};
  rig.translation_m = {{-0.04, 0, 0}};
  for (const double side : {-1, 1})
    EXPECT_NEAR(disparity_of(rig, {0.38 * side, 0.2 * side, 1}), 38.8, 1e-6);
  const RectifiedGeometry g = rectify(rig).geometry();
  EXPECT_NEAR(g.cy_px / g.focal_y_px, 148.75 / 485, 1e-6);
  EXPECT_NEAR((270 - g.cy_px) / g.focal_y_px, (270 - 162.75) / 485, 1e-6);
}

TEST(CameraInfos, MayHaveTheNegativeTxOnTheLeft) {
  const std::vector<double> k = {500, 0, 320, 0, 500, 240, 0, 0, 1};
  const auto info = [&](double tx, const char* frame_id) {
    return CameraInfo{640,
                      480,
                      0,
                      0,
                      Rect(),
                      "plumb_bob",
                      {0, 0, 0, 0, 0},
                      k,
                      {kNoRotation.begin(), kNoRotation.end()},
                      {500, 0, 320, tx, 0, 500, 240, 0, 0, 0, 1, 0},
                      frame_id};
  };
  Notes notes;
  EXPECT_NEAR(
      rig_from(info(-37.5, "oak_left"), info(0, "oak_right"), false, notes).translation_m[0],
      -0.075, 1e-12);
  EXPECT_TRUE(contains(notes.at(0), "depthai-ros"));
  EXPECT_THROW(rig_from(info(-37.5, "right"), info(0, "left"), false, notes), Error);
  EXPECT_THROW(rig_from(info(-37.5, "left"), info(0, "left"), false, notes), Error);
  EXPECT_THROW(rig_from(info(0, "left"), info(37.5, "right"), false, notes), Error);
}

}  // namespace
}  // namespace test
}  // namespace cstereo
