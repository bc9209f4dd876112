#include "cstereo/rig.h"

#include <algorithm>
#include <cmath>
#include <future>

#include "lib/base/strings.h"
#include "lib/rig/lens.h"
#include "lib/rig/rig.h"

namespace cstereo {
namespace {

double resized_position(double position_px, double scale) {
  return (position_px + 0.5) * scale - 0.5;
}

}  // namespace

const char* to_string(Lens lens) {
  return lens == Lens::Rational      ? "rational"
         : lens == Lens::Equidistant ? "equidistant"
                                     : "radial-tangential";
}

Lens parse_lens(const std::string& name) {
  for (const Lens lens : {Lens::RadialTangential, Lens::Rational, Lens::Equidistant}) {
    if (name == to_string(lens)) return lens;
  }
  if (name == "fisheye") return Lens::Equidistant;
  throw OptionError("lens is " + text::quoted(name) +
                    ", but must be radial-tangential, rational or equidistant (fisheye)");
}

void validate(const Rig& rig) {
  geometry::validate_size("image", rig.width, rig.height);
  geometry::validate_model(rig);
}

Rig resized(const Rig& rig, int width, int height) {
  validate(rig);
  geometry::validate_size("image", width, height);
  const double across = static_cast<double>(width) / rig.width;
  const double down = static_cast<double>(height) / rig.height;
  Rig out = rig;
  out.width = width;
  out.height = height;
  for (Camera* camera : {&out.left, &out.right}) {
    camera->fx_px *= across;
    camera->skew_px *= across;
    camera->fy_px *= down;
    camera->cx_px = resized_position(camera->cx_px, across);
    camera->cy_px = resized_position(camera->cy_px, down);
  }
  if (!geometry::has_view(rig)) return out;
  RectifiedGeometry& ideal = out.view.geometry;
  ideal.width = std::max(1L, std::lrint(ideal.width * across));
  ideal.height = std::max(1L, std::lrint(ideal.height * down));
  ideal.focal_px *= across;
  ideal.focal_y_px *= down;
  ideal.left_cx_px = resized_position(ideal.left_cx_px, across);
  ideal.right_cx_px = resized_position(ideal.right_cx_px, across);
  ideal.cy_px = resized_position(ideal.cy_px, down);
  return out;
}

Rectification rectify(const Rig& rig) {
  validate(rig);
  Rectification out;
  out.view = geometry::view_of(rig);
  const bool limited = rig.left.trusted_angle_rad > 0 || rig.right.trusted_angle_rad > 0;
  if (!rig.swapped && !limited && geometry::leaves_images_untouched(rig, out.view)) return out;

  const RectifiedGeometry& ideal = out.view.geometry;
  const std::shared_ptr<RectifyMaps> maps = std::make_shared<RectifyMaps>();
  maps->source_width = rig.width;
  maps->source_height = rig.height;
  maps->swapped = rig.swapped;
  std::future<Image<SourcePoint>> right = std::async([&] {
    return geometry::map_of(rig.right, out.view.right_rotation, ideal, ideal.right_cx_px);
  });
  maps->left = geometry::map_of(rig.left, out.view.left_rotation, ideal, ideal.left_cx_px);
  maps->right = right.get();
  out.maps = maps;
  return out;
}

}  // namespace cstereo
