#include "lib/matcher/depth.h"

#include "lib/matcher/outputs.h"
#include "lib/rig/colour.h"
#include "lib/rig/raw_image.h"

namespace cstereo {
namespace {

static_assert(sizeof(CloudPoint) == sizeof(rules::Point), "the rule writes CloudPoints");

// The views of one call of reproject().
struct CheckViews {
  const RectifiedGeometry& geometry;
  Memory memory;

  template <typename View>
  void place(const char* what, const View& view) const {
    require_size_of(geometry, what, view.width, view.height);
    if (view.memory == memory) return;
    throw Error(std::string(what) + " and the map are in different kinds of memory");
  }

  template <typename Pixel>
  void operator()(const OutputKind& kind, const ImageView<Pixel>& view) const {
    if (view.empty()) return;
    check_view(kind.title, view);
    place(kind.title, view);
  }

  void colour(const InputImage& image) const {
    const char* const what = "the colour image";
    if (raw_of(image).sample_bytes != 1) throw Error("the colour image must be 8-bit");
    check_layout(what, image.data, image.width, image.height, image.pitch_bytes,
                 bytes_per_pixel(image.format), 1);
    place(what, image);
  }
};

// Grey or RGB, in 8 bits.
bool is_plain(const rules::ColourSource& source) {
  return source.raw.sample_bytes == 1 && source.raw.tone.curve == nullptr &&
         source.u.data == nullptr;
}

}  // namespace

// The bounds are far outside any rig, and keep every float of the rule finite.
void check_geometry(const RectifiedGeometry& geometry) {
  if (geometry.baseline_m == 0) throw Error("depth needs the baseline in metres, which is unknown");
  const auto require = [](const char* field, double value, double least) {
    if (value >= least && value <= 1e6) return;
    throw Error(std::string("the geometry's ") + field + " is " + std::to_string(value) +
                ", but must be " + (least > 0 ? "0.000001" : "-1000000") + " to 1000000");
  };
  require("baseline_m", geometry.baseline_m, 1e-6);
  require("focal_px", geometry.focal_px, 1e-6);
  require("focal_y_px", geometry.focal_y_px, 1e-6);
  require("left_cx_px", geometry.left_cx_px, -1e6);
  require("right_cx_px", geometry.right_cx_px, -1e6);
  require("cy_px", geometry.cy_px, -1e6);
}

void require_size_of(const RectifiedGeometry& geometry, const char* what, int width, int height) {
  if (width == geometry.width && height == geometry.height) return;
  throw Error(std::string(what) + " is " + size_text(width, height) + ", but the geometry is for " +
              size_text(geometry.width, geometry.height));
}

rules::Reprojection make_reprojection(const RectifiedGeometry& geometry,
                                      ImageView<const Disparity> map,
                                      const rules::ColourSource& colours,
                                      const MetricOutputs& outputs, int decimation) {
  const rules::Plane<CloudPoint> points = plane_of(outputs.points);
  return {
      static_cast<float>(geometry.focal_px * geometry.baseline_m * kDisparityScale),
      static_cast<float>(geometry.disparity_offset_px() * kDisparityScale),
      static_cast<float>(geometry.left_cx_px),
      static_cast<float>(geometry.cy_px),
      static_cast<float>(1 / geometry.focal_px),
      static_cast<float>(1 / geometry.focal_y_px),
      plane_of(map),
      colours,
      plane_of(outputs.depth_m),
      plane_of(outputs.depth_mm),
      {reinterpret_cast<rules::Point*>(points.data), points.width, points.height, points.stride},
      decimation};
}

// The usual cases have loops of their own, from which the compiler can leave out the rule's
// branches for the others.
__attribute__((flatten)) void reproject_row(rules::Reprojection rule, int y) {
  const int width = rule.width();
  const bool whole = rule.decimation == 1;
  if (whole && rule.points.data == nullptr) {
    for (int x = 0; x < width; ++x) rule.write_depth(x, y, rule.disparity(x, y));
  } else if (whole && rule.colours.raw.data == nullptr) {  // NOLINT(bugprone-branch-clone)
    for (int x = 0; x < width; ++x) rule(x, y);
  } else if (whole && is_plain(rule.colours)) {
    for (int x = 0; x < width; ++x) rule(x, y);
  } else {
    for (int x = 0; x < width; ++x) rule(x, y);
  }
}

void reproject(ImageView<const Disparity> map, const RectifiedGeometry& geometry,
               const MetricOutputs& outputs, const InputImage& colour, Stream stream) {
  check_geometry(geometry);
  const CheckViews check = {geometry, map.memory};
  check_view("the map", map);
  check.place("the map", map);
  DepthOutputs all;
  static_cast<MetricOutputs&>(all) = outputs;
  each_output(check, all);
  rules::ColourSource colours = {};
  if (colour.data != nullptr) {
    check.colour(colour);
    colours = colour_source(raw_of(colour), {}, chroma_of(colour, colour));
  }
  const rules::Reprojection rule = make_reprojection(geometry, map, colours, outputs);
  if (map.memory == Memory::Device) return cuda::reproject(rule, stream);
  for (int y = 0; y < map.height; ++y) reproject_row(rule, y);
}

}  // namespace cstereo
