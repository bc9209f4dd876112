#include "cstereo/view.h"

#include <string>

#include "cstereo/pipeline.h"
#include "lib/pipeline/overlay/painter.h"
#include "lib/pipeline/overlay/scene_range.h"
#include "lib/view/legend.h"

namespace cstereo {
namespace {

void check(const ViewStyle& style) {
  paint::check_range(style.far_px, style.near_px);
  paint::check_opacity(style.opacity);
}

template <typename Pixel>
void check(const char* name, ImageView<Pixel> image) {
  if (!image.empty() && image.width > 0 && image.height > 0 && image.memory == Memory::Host) return;
  throw Error(std::string(name) + " to draw is empty, or not in host memory");
}

// Without an image, it draws the map alone.
void draw(const paint::Backdrop& image, ImageView<const Disparity> map, const ViewStyle& style,
          cv::Mat& picture) {
  OverlayStyle colours;
  colours.width = map.width;
  colours.height = map.height;
  colours.far_px = style.far_px;
  colours.near_px = style.near_px;
  colours.opacity = style.opacity;
  colours.map_only = image.bytes.empty();
  picture.create(map.height, map.width, CV_8UC3);
  paint::Painter().paint(colours, map, image,
                         {picture.ptr<BgrPixel>(), picture.cols, picture.rows, picture.step});
  if (style.legend) view::draw_scale(style, picture);
}

template <typename Pixel>
void draw_over(ImageView<const Pixel> left, ImageView<const Disparity> map, const ViewStyle& style,
               cv::Mat& picture) {
  check(style);
  check("the map", map);
  check("the left image", left);
  if (left.width != map.width || left.height != map.height) {
    throw Error("the left image and the map to draw over it differ in size");
  }
  draw(left, map, style, picture);
}

}  // namespace

ViewStyle style_for(const Frame& frame) {
  ViewStyle style;
  style.far_px = frame.overlay_style.far_px;
  style.near_px = frame.overlay_style.near_px;
  style.opacity = frame.overlay_style.opacity;
  style.focal_baseline_px_m = frame.geometry.focal_px * frame.geometry.baseline_m;
  style.disparity_offset_px = frame.geometry.disparity_offset_px();
  return style;
}

ViewStyle fitted_to(ImageView<const Disparity> map, ViewStyle style) {
  check("the map", map);
  return paint::range_of(map).applied_to(style);
}

void colourise(ImageView<const Disparity> map, const ViewStyle& style, cv::Mat& picture) {
  check(style);
  check("the map", map);
  draw({}, map, style, picture);
}

void overlay(ImageView<const std::uint8_t> left, ImageView<const Disparity> map,
             const ViewStyle& style, cv::Mat& picture) {
  draw_over(left, map, style, picture);
}

void overlay(ImageView<const BgrPixel> left, ImageView<const Disparity> map, const ViewStyle& style,
             cv::Mat& picture) {
  draw_over(left, map, style, picture);
}

void draw_legend(const ViewStyle& style, cv::Mat& picture) {
  check(style);
  if (picture.type() != CV_8UC3) throw Error("the picture for a legend must be CV_8UC3");
  view::draw_scale(style, picture);
}

}  // namespace cstereo
