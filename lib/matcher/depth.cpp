#include "lib/matcher/depth.h"

#include <cmath>
#include <utility>

#include "cstereo/rig.h"
#include "lib/matcher/engine.h"
#include "lib/rig/raw_image.h"

namespace cstereo {
namespace {

static_assert(sizeof(CloudPoint) == sizeof(rules::Point), "the rule writes CloudPoints");

bool wants_any(const MetricOutputs& outputs) {
  return !outputs.depth_m.empty() || !outputs.depth_mm.empty() || !outputs.points.empty();
}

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

// Checks views against a geometry. They must be in `memory`, unless `misplaced` is null.
struct ViewCheck {
  const RectifiedGeometry& geometry;
  Memory memory;
  const char* misplaced;

  void size(const char* what, int width, int height) const {
    if (width == geometry.width && height == geometry.height) return;
    throw Error(std::string(what) + " is " + size_text(width, height) +
                ", but the geometry is for " + size_text(geometry.width, geometry.height));
  }

  void place(const char* what, Memory where) const {
    if (misplaced != nullptr && where != memory) throw Error(std::string(what) + misplaced);
  }

  template <typename Pixel>
  void required(const char* what, const ImageView<Pixel>& view) const {
    check_layout(what, view.data, view.width, view.height, view.pitch_bytes, sizeof(Pixel),
                 alignof(Pixel));
    if (view.pitch_bytes % sizeof(Pixel) != 0) {
      throw Error(std::string(what) + " needs a pitch that is a multiple of " +
                  std::to_string(sizeof(Pixel)) + " bytes");
    }
    size(what, view.width, view.height);
    place(what, view.memory);
  }

  template <typename Pixel>
  void optional(const char* what, const ImageView<Pixel>& view) const {
    if (!view.empty()) required(what, view);
  }

  void metric(const MetricOutputs& outputs) const {
    optional("the depth_m output", outputs.depth_m);
    optional("the depth_mm output", outputs.depth_mm);
    optional("the points output", outputs.points);
  }

  void colour(const InputImage& image) const {
    const char* const what = "the colour image";
    if (raw_of(image).sample_bytes != 1) throw Error("the colour image must be 8-bit");
    check_layout(what, image.data, image.width, image.height, image.pitch_bytes,
                 bytes_per_pixel(image.format), 1);
    size(what, image.width, image.height);
    place(what, image.memory);
  }
};

DepthMatcher depth_matcher_for(const Rectification& rectification, Options options) {
  options.rectification = rectification.maps;
  return {Matcher(options), rectification.geometry()};
}

}  // namespace

rules::Reprojection make_reprojection(const RectifiedGeometry& geometry,
                                      ImageView<const Disparity> map, const MetricOutputs& outputs,
                                      int decimation) {
  const rules::Plane<CloudPoint> points = plane_of(outputs.points);
  return {
      static_cast<float>(geometry.focal_px * geometry.baseline_m * kDisparityScale),
      static_cast<float>(geometry.disparity_offset_px() * kDisparityScale),
      static_cast<float>(geometry.left_cx_px),
      static_cast<float>(geometry.cy_px),
      static_cast<float>(1 / geometry.focal_px),
      static_cast<float>(1 / geometry.focal_y_px),
      plane_of(map),
      rules::ColourSource(),
      plane_of(outputs.depth_m),
      plane_of(outputs.depth_mm),
      {reinterpret_cast<rules::Point*>(points.data), points.width, points.height, points.stride},
      decimation};
}

void reproject_row(rules::Reprojection rule, int y) {
  const int width = rule.width();
  for (int x = 0; x < width; ++x) rule(x, y);
}

void reproject(ImageView<const Disparity> map, const RectifiedGeometry& geometry,
               const MetricOutputs& outputs, const InputImage& colour, Stream stream) {
  check_geometry(geometry);
  const ViewCheck check = {geometry, map.memory, " and the map are in different kinds of memory"};
  check.required("the map", map);
  check.metric(outputs);
  rules::Reprojection rule = make_reprojection(geometry, map, outputs);
  if (colour.data != nullptr) {
    check.colour(colour);
    rule.colours.raw = raw_of(colour);
  }
  if (map.memory == Memory::Device) return cuda::reproject(rule, stream);
  for (int y = 0; y < map.height; ++y) reproject_row(rule, y);
}

struct DepthMatcher::State {
  Matcher matcher;
  RectifiedGeometry geometry;

  // Checks a frame's views, all but those that go to the matcher as they are.
  EngineCall accept(const InputImage& left, const InputImage& right, const DepthOutputs& outputs,
                    const Navigation& navigation = Navigation()) const {
    if (wants_any(outputs) || !navigation.result.empty()) check_geometry(geometry);
    if (!wants_any(outputs)) return {left, right, outputs, nullptr, nullptr, navigation};
    check_pair(left, right);
    const bool on_gpu = matcher.options().backend == Backend::Cuda;
    const ViewCheck check = {geometry, Memory::Host,
                             on_gpu ? nullptr : " is on the device, but the backend is cpu"};
    if (const RectifyMaps* maps = matcher.options().rectification.get()) {
      check.size("the rectified image", maps->left.width(), maps->left.height());
    } else {
      check.size("the left image", left.width, left.height);
    }
    check.optional("the disparity output", outputs.disparity);
    if (navigation.decimation() == 1) check.metric(outputs);  // Else they are a Pipeline's own.
    return {left, right, outputs, &geometry, nullptr, navigation};
  }
};

DepthMatcher::DepthMatcher(Matcher matcher, const RectifiedGeometry& geometry)
    : state_(new State{std::move(matcher), geometry}) {}

DepthMatcher::DepthMatcher(const Rig& rig, const Options& options)
    : DepthMatcher(depth_matcher_for(rectify(rig), options)) {}

DepthMatcher::~DepthMatcher() = default;
DepthMatcher::DepthMatcher(DepthMatcher&&) noexcept = default;
DepthMatcher& DepthMatcher::operator=(DepthMatcher&&) noexcept = default;

void DepthMatcher::compute(const InputImage& left, const InputImage& right,
                           const DepthOutputs& outputs) {
  MatcherAccess::compute(state_->matcher, state_->accept(left, right, outputs));
}

void DepthMatcher::enqueue(const InputImage& left, const InputImage& right,
                           const DepthOutputs& outputs, Stream stream) {
  MatcherAccess::enqueue(state_->matcher, state_->accept(left, right, outputs), stream);
}

void MatcherAccess::compute(DepthMatcher& matcher, const EngineCall& call) {
  DepthMatcher::State& state = *matcher.state_;
  compute(state.matcher, state.accept(call.left, call.right, call.outputs, call.navigation));
}

void MatcherAccess::enqueue(DepthMatcher& matcher, const EngineCall& call, Stream stream) {
  DepthMatcher::State& state = *matcher.state_;
  enqueue(state.matcher, state.accept(call.left, call.right, call.outputs, call.navigation),
          stream);
}

void DepthMatcher::reset_history() {
  state_->matcher.reset_history();
}

const RectifiedGeometry& DepthMatcher::geometry() const {
  return state_->geometry;
}

const Matcher& DepthMatcher::matcher() const {
  return state_->matcher;
}

}  // namespace cstereo
