#include "apps/gst/converter.h"

#include <algorithm>
#include <utility>

#include "cstereo/calibration.h"
#include "cstereo/io.h"
#include "cstereo/opencv.h"
#include "cstereo/view.h"
#include "lib/capture/frame_views.h"

namespace cstereo {
namespace gst {
namespace {

constexpr int kFineScale = 256;  // That of a .png map.
constexpr int kGreatestUnsigned = UINT16_MAX / kFineScale;

void require_unsigned_range(const Options& options) {
  const int last = options.min_disparity + disparities_for(options, 0) - 1;
  if (options.min_disparity >= 0 && last <= kGreatestUnsigned) return;
  throw OptionError("output=disparity holds 0 to 255, but the search covers " +
                    std::to_string(options.min_disparity) + " to " + std::to_string(last) +
                    "; use output=raw");
}

unsigned needs_of(Output kind, const Options& options) {
  if (kind == Output::Overlay) return Frame::kOverlay | (options.show_scan ? Frame::kScan : 0U);
  if (kind == Output::Colour) return Frame::kColour;
  return kind == Output::Depth ? Frame::kDepthMm : Frame::kDisparity;
}

void store_unsigned(ImageView<const Disparity> map, cv::Mat& stored) {
  for (int y = 0; y < map.height; ++y) {
    std::transform(
        map.row(y), map.row(y) + map.width, stored.ptr<std::uint16_t>(y), [](Disparity value) {
          return value == kInvalidDisparity ? 0
                                            : std::max(1, value * (kFineScale / kDisparityScale));
        });
  }
}

}  // namespace

Converter::Converter(Setup setup, const Options& options, Notify notify)
    : setup_(std::move(setup)),
      views_(setup_.views.empty() ? FrameViews() : capture::parse_views(setup_.views)),
      notify_(std::move(notify)),
      pipeline_(options, Pipeline::Mode::Live, read_mask) {
  bool metric = false;
  CalibrationHints hints;
  for (const auto& hint : setup_.hints) hint_table()[hint.first].set(hints, hint.second);
  if (!setup_.calibration.empty() || !setup_.hints.empty()) {
    const Calibration calibration(setup_.calibration, hints);
    metric = calibration.rigs().front().metric;
    pipeline_.set_rig(calibration);
  }
  if (setup_.output == Output::Depth && !metric) {
    throw OptionError("output=depth needs a calibration whose baseline is in metres");
  }
  if (setup_.output != Output::Disparity) return;
  require_unsigned_range(options);
  pipeline_.set_greatest_disparity(kGreatestUnsigned);
}

void Converter::change(const Options& options) {
  validate(options);
  if (setup_.output == Output::Disparity) require_unsigned_range(options);
  if (setup_.output == Output::Depth && options.decimate != pipeline_.options().decimate) {
    throw OptionError("decimate sets the size of output=depth, and cannot change while playing");
  }
  pipeline_.set_options(options);
}

RectifiedGeometry Converter::fit_to(const capture::VideoFrame& frame) {
  const Rect raw = capture::left_area(frame, setup_.layout, views_);
  RectifiedGeometry size = pipeline_.prepare(raw.width, raw.height);
  const int side = setup_.output == Output::Depth ? pipeline_.options().decimate : 1;
  size.width = (size.width + side - 1) / side;
  size.height = (size.height + side - 1) / side;
  return size;
}

// DISCONT is no sign of a cut: a leaky queue sets it for every frame that it drops.
std::array<CameraState, 2> Converter::convert(const capture::VideoFrame& input, GstClockTime time,
                                              const InputImage& output) {
  if (GST_CLOCK_TIME_IS_VALID(time)) time_ns_ = static_cast<std::int64_t>(time);
  const CapturedPair halves = capture::split(input, setup_.layout, views_, setup_.swap);
  TimedPair pair(halves.left, halves.right, time_ns_, after_cut_ || input.after_cut);
  pair.period_ns = input.period_ns;
  pair.origin = live_ ? TimedPair::Origin::Camera : TimedPair::Origin::Video;
  after_cut_ = false;

  const Output kind = setup_.output;
  const Frame frame = pipeline_.process(pair, needs_of(kind, pipeline_.options()));
  for (const Notice& notice : frame.notices) notify_(notice.text);

  const RectifiedGeometry& size = kind == Output::Depth ? frame.depth_geometry : frame.geometry;
  if (output.width != size.width || output.height != size.height) {
    throw Error("the output buffer does not have the size of the rectified image");
  }
  const int type = output.format == PixelFormat::Bgr8 ? CV_8UC3
                   : kind == Output::Raw              ? CV_16SC1
                                                      : CV_16UC1;
  cv::Mat pixels(output.height, output.width, type, const_cast<void*>(output.data),
                 output.pitch_bytes);
  if (kind == Output::Disparity) store_unsigned(frame.disparity, pixels);
  if (kind == Output::Raw) mat_of(frame.disparity).copyTo(pixels);
  if (kind == Output::Depth) mat_of(frame.depth_mm).copyTo(pixels);
  if (kind == Output::Colour) mat_of(frame.colour).copyTo(pixels);
  if (kind == Output::Overlay) {
    mat_of(frame.overlay).copyTo(pixels);
    draw_legend(style_for(frame), pixels);
    draw_scan(frame, pixels);
  }
  return {{frame.left_camera, frame.right_camera}};
}

}  // namespace gst
}  // namespace cstereo
