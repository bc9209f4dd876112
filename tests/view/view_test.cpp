#include "cstereo/view.h"

#include <cmath>

#include "lib/view/legend.h"
#include "lib/view/palette.h"
#include "tests/common/environment.h"
#include "tests/common/matrices.h"

namespace cstereo {
namespace test {
namespace {

ViewStyle style_for(double far_px, double near_px) {
  ViewStyle style;
  style.far_px = far_px;
  style.near_px = near_px;
  return style;
}

double position_of(const std::string& label, const ViewStyle& style) {
  for (const view::Tick& tick : view::legend_ticks(style)) {
    if (tick.label == label) return tick.position;
  }
  return -1;
}

TEST(Palette, RunsSmoothlyFromBlueToRed) {
  const cv::Vec3b first = view::palette_colour(0), last = view::palette_colour(1);
  EXPECT_GT(first[0], 2 * std::max(first[1], first[2]));
  EXPECT_GT(last[2], 2 * std::max(last[0], last[1]));
  for (int i = 0; i < 256; ++i) {
    const double step = cv::norm(cv::Vec3d(view::palette_colour(i / 256.0)) -
                                 cv::Vec3d(view::palette_colour((i + 1) / 256.0)));
    EXPECT_TRUE(step > 0 && step < 24) << step << " at " << i;
  }
}

TEST(Colourise, ClampsToTheEndsAndLeavesOnlyInvalidBlack) {
  const Disparity map[] = {kInvalidDisparity, -900, -160, 0, 160, 900};
  cv::Mat_<cv::Vec3b> picture;
  colourise({map, 6, 1}, style_for(-10, 10), picture);
  EXPECT_EQ(picture(0), cv::Vec3b());
  const double positions[] = {0, 0, 0.5, 1, 1};
  for (int x = 1; x < 6; ++x) EXPECT_EQ(picture(x), view::palette_colour(positions[x - 1])) << x;
}

TEST(Overlay, BlendsByOpacityAndKeepsTheImageWhereInvalid) {
  const Disparity map[] = {kInvalidDisparity, 0};
  const std::uint8_t left[] = {77, 200};
  for (const double opacity : {0.0, 0.25, 1.0}) {
    ViewStyle style;
    style.opacity = opacity;
    cv::Mat_<cv::Vec3b> picture;
    overlay({left, 1, 2}, {map, 1, 2}, style, picture);
    EXPECT_EQ(picture(0), cv::Vec3b::all(77));
    for (int c = 0; c < 3; ++c) {
      EXPECT_NEAR(picture(1)[c], 200 * (1 - opacity) + view::palette_colour(0)[c] * opacity, 0.5);
    }
  }
}

TEST(Overlay, RefusesImpossibleArguments) {
  const Image<Disparity> map(4, 4);
  const Image<std::uint8_t> narrow(3, 4);
  cv::Mat picture;
  ViewStyle style;
  EXPECT_THROW(overlay(narrow, map, style, picture), Error);
  EXPECT_THROW(colourise({}, style, picture), Error);
  EXPECT_THROW(colourise(map, style_for(5, 5), picture), OptionError);
  EXPECT_THROW(colourise(map, style_for(0, NAN), picture), OptionError);
  style.opacity = 1.5;
  EXPECT_THROW(colourise(map, style, picture), OptionError);
}

TEST(Legend, KeepsToTheBottomAndYieldsToTinyPictures) {
  for (const cv::Size size : {cv::Size(1, 1), {159, 400}, {4096, 99}, {160, 100}, {1920, 1080}}) {
    cv::Mat picture;
    colourise(Image<Disparity>(size.width, size.height, kInvalidDisparity), {}, picture);
    ASSERT_EQ(picture.size(), size);
    EXPECT_EQ(cv::norm(picture) > 0, size.width >= 160 && size.height >= 100) << size;
    EXPECT_EQ(cv::norm(picture.rowRange(0, (size.height + 1) / 2)), 0) << size;
  }
}

TEST(Legend, TicksSitAtTheirValues) {
  EXPECT_DOUBLE_EQ(position_of("-20", style_for(-32, 32)), 12.0 / 64);
  EXPECT_DOUBLE_EQ(position_of("0", style_for(-3, 61)), 3.0 / 64);

  ViewStyle metres = style_for(0, 100);
  metres.focal_baseline_px_m = 120;
  EXPECT_DOUBLE_EQ(position_of("2", metres), 0.6);
  EXPECT_EQ(position_of("1", metres), -1);
  metres.disparity_offset_px = 10;
  EXPECT_DOUBLE_EQ(position_of("2", metres), 0.5);
  metres.disparity_offset_px = 300;  // 0.3 m to 0.4 m.
  EXPECT_NEAR(position_of("0.32", metres), 0.75, 1e-9);
}

TEST(Fit, IgnoresStraysAndInvalidPixels) {
  Image<Disparity> map(100, 10, kInvalidDisparity);
  EXPECT_EQ(fitted_to(map, style_for(3, 9)).near_px, 9);
  for (int x = 0; x < 100; ++x) map(x, 0) = map(x, 1) = x < 50 ? 168 : 488;
  map(0, 2) = 4000;
  EXPECT_EQ(fitted_to(map).far_px, 10);
  EXPECT_EQ(fitted_to(map).near_px, 31);
  EXPECT_EQ(fitted_to(Image<Disparity>(1, 1, 32)).near_px, 3);
}

}  // namespace
}  // namespace test
}  // namespace cstereo
