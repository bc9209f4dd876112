// Depth images and point clouds. The CPU and the GPU give the same bytes.
//
// Everything is in the rectified left camera's optical frame, as in ROS's REP 103: x right, y down,
// z forward, in metres. Depth is z, not the distance along the ray (REP 118).
#pragma once

#include <cstdint>
#include <memory>

#include "cstereo/api.h"
#include "cstereo/geometry.h"
#include "cstereo/matcher.h"

namespace cstereo {

struct Rig;

/// One pixel of an organised cloud, laid out as the fields x, y, z and rgb of ROS and PCL.
struct CloudPoint {
  float x, y, z;  ///< All NaN where the depth is unknown or infinite. The colour is still set.
  std::uint8_t blue, green, red, zero;
};

/// Empty views are skipped. The others have the geometry's size, and every pixel is written.
struct MetricOutputs {
  ImageView<float> depth_m;           ///< NaN if unknown; infinity at or beyond the horizon.
  ImageView<std::uint16_t> depth_mm;  ///< Rounded; 0 if unknown or over 65535.
  ImageView<CloudPoint> points;       ///< Its pitch is a whole number of points.
};

/// Any of a Matcher's outputs, and any of the metric ones.
struct DepthOutputs : Outputs, MetricOutputs {};

/// A rig's raw frames in; disparity, depth and points out.
///
///     cstereo::DepthMatcher stereo(rig);
///     cstereo::Image<float> depth(stereo.geometry().width, stereo.geometry().height);
///     cstereo::DepthOutputs outputs;
///     outputs.depth_m = depth;
///     stereo.compute(left, right, outputs);
///
/// Points take their colour from the left frame, rectified. A frame is uploaded once, and memory is
/// allocated only by the first frame that asks for each output. Threads and errors are as for
/// Matcher. A geometry without a baseline gives a Matcher's outputs, and Error for the metric ones.
class CSTEREO_API DepthMatcher {
 public:
  /// Replaces `options.rectification` by the rig's.
  explicit DepthMatcher(const Rig& rig, const Options& options = Options());

  /// `geometry` describes the pair that `matcher` matches: after its rectification, if it has one.
  DepthMatcher(Matcher matcher, const RectifiedGeometry& geometry);

  ~DepthMatcher();
  DepthMatcher(DepthMatcher&&) noexcept;
  DepthMatcher& operator=(DepthMatcher&&) noexcept;

  /// As Matcher's, with host or device views.
  void compute(const InputImage& left, const InputImage& right, const DepthOutputs& outputs);
  void enqueue(const InputImage& left, const InputImage& right, const DepthOutputs& outputs,
               Stream stream);

  /// As Matcher's.
  void reset_history();

  const RectifiedGeometry& geometry() const;
  const Matcher& matcher() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The metric outputs of a map that you have already. `colour` is the rectified left image, in an
/// 8-bit format; without it the points are white.
///
/// All the views are in one kind of memory. With device views the work is queued on `stream`.
/// Throws Error for a geometry without a baseline, or a view of another size than the geometry's.
CSTEREO_API void reproject(ImageView<const Disparity> map, const RectifiedGeometry& geometry,
                           const MetricOutputs& outputs, const InputImage& colour = InputImage(),
                           Stream stream = nullptr);

}  // namespace cstereo
