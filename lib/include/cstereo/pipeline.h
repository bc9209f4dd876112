// The whole way from a camera's pairs to depth. The command, the GStreamer element, the ROS node
// and the Python package are all adapters of this. Link cstereo::core.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cstereo/api.h"
#include "cstereo/depth.h"
#include "cstereo/health.h"
#include "cstereo/overlay.h"
#include "cstereo/rig.h"
#include "cstereo/scan.h"
#include "cstereo/stages.h"

namespace cstereo {

/// Two images, as a Matcher takes them, and when they were captured.
struct TimedPair {
  TimedPair(const InputImage& left_image, const InputImage& right_image, std::int64_t time = 0,
            bool cut = false)
      : left(left_image), right(right_image), time_ns(time), after_cut(cut) {}

  InputImage left, right;
  std::int64_t time_ns;  ///< On any clock. Leave it at 0 if there is none.

  /// The pair does not follow on from the last, so the temporal filter starts afresh. It does so
  /// too if the time goes back, or forward by more than a second and more than two periods. The
  /// ground is forgotten only at a cut, and not at a Capture's, whose camera is still where it was.
  bool after_cut;
  std::int64_t period_ns = 0;  ///< The usual time between pairs; 0 if it is unknown.

  /// When the pair was taken, in nanoseconds since 1970 by the system's clock; 0 if it is unknown.
  std::int64_t capture_time_ns = 0;

  /// What the pairs come from, which decides whether an image that repeats is a fault. Of these,
  /// only a Video's pair will wait for self-calibration, so that every replay gives the same maps.
  enum class Origin {
    Camera,   ///< It is one in either image, or in both.
    Video,    ///< It is one only while the other image moves.
    Stills,   ///< It is none: the pairs need have nothing to do with each other.
    Capture,  ///< As for Video: a Capture's camera, whose stalls never get this far.
  } origin = Origin::Camera;
};

/// docs/health.md says how each fault is found.
enum class CameraState {
  Working,
  Frozen,     ///< It repeats one image while the other camera's moves.
  Stalled,    ///< Both cameras repeat one image. Only a Live pipeline finds this.
  Dark,       ///< It sees nothing: its lens is covered, or there is too little light.
  Duplicate,  ///< Both sides have the same image, noise included.
};

/// "working", "frozen", "stalled", "dark" or "duplicate".
CSTEREO_API const char* to_string(CameraState state);

/// How self-calibration has found the rig to differ from its calibration. All is 0 for a sound rig.
/// docs/health.md says what can be seen, and what cannot.
struct Correction {
  /// How far apart the rows would be without it, as a root mean square over the scene.
  double rows_px = 0;

  /// How far the right camera has turned: up, and clockwise as seen from behind it.
  /// If the focal length is unknown, it is taken to be 0.8 of the image's longer side.
  double pitch_rad = 0, roll_rad = 0;

  /// The turn to the right that would bend the rows as they are bent. A lens or a principal point
  /// can do the same, so the rows are straightened and the disparities stay as they are.
  double yaw_rad = 0;

  double left_roll_rad = 0;  ///< A roll is the only turn that can be traced to the left camera.

  double shift_px = 0;  ///< How far the right camera's principal point has moved down.
  double scale = 0;     ///< How much its image has grown in height: 0.01 is 1 %.
};

/// Something that the user should be told, such as a fall back to the CPU, what was assumed of a
/// calibration, or a fault and its remedy. A pipeline says each thing once, but for a camera's
/// fault, which it tells each time that it begins and ends, and a Correction, which it tells each
/// time that it changes much.
struct Notice {
  std::string text;  ///< One line.
  bool is_fault;     ///< The health check found it.
};

/// The results of one pair. A Frame and its copies share their pixels, which are in host memory and
/// stay as they are until the last copy is gone, on whichever thread, even after the Pipeline.
struct Frame {
  /// What to ask for, joined by |. The views that were not asked for are empty.
  enum Output : unsigned {
    kDisparity = 1 << 0,
    kConfidence = 1 << 1,
    kLeft = 1 << 2,
    kRight = 1 << 3,
    kDepthM = 1 << 4,  ///< This and the next two need a rig whose baseline is in metres.
    kDepthMm = 1 << 5,
    kPoints = 1 << 6,
    kDsi = 1 << 7,
    kOverlay = 1 << 8,
    kGround = 1 << 9,  ///< This and the next need a rig in metres too.
    kScan = 1 << 10,   ///< It brings the ground with it.
    kColour = 1 << 11,
  };

  ImageView<const Disparity> disparity;  ///< These are as in Outputs and MetricOutputs.
  ImageView<const std::uint8_t> confidence, left, right;
  ImageView<const float> depth_m;
  ImageView<const std::uint16_t> depth_mm;
  ImageView<const CloudPoint> points;

  /// The rectified left image in colour, pixel for pixel as the map. A grey camera's is grey.
  ImageView<const BgrPixel> colour;

  /// Of depth_m, depth_mm and points, which Options::decimate makes smaller than the map.
  RectifiedGeometry depth_geometry;

  Ground ground;
  Scan scan;  ///< Empty unless the ground is known.

  /// CensusDsi's costs of the whole rectified pair, over the search range. It is made on the
  /// processor that matches, and refused at 2 GiB or more.
  VolumeView<const std::uint8_t> dsi{nullptr, 0, 0, 0};

  /// The map in colour over that image, with no legend, and the style that it has or would
  /// have, in which nothing is left to a default.
  ImageView<const BgrPixel> overlay;
  OverlayStyle overlay_style;

  std::int64_t time_ns = 0;          ///< The pair's.
  std::int64_t capture_time_ns = 0;  ///< The pair's.
  RectifiedGeometry geometry;        ///< Of the outputs. Without a rig, it holds only their size.
  Options options;  ///< Those in force, with the backend, the range and the maps that were used.

  /// Unless both cameras work, every pixel's disparity, depth and point is unknown, `health` is
  /// null, and `camera_fault` says why, as in "the right camera is frozen". It is otherwise empty.
  CameraState left_camera = CameraState::Working, right_camera = CameraState::Working;
  std::string camera_fault;

  /// What self-calibration has changed, and the rig with that change, but for Correction::yaw_rad,
  /// which only the maps hold. The rig is null unless the pipeline was given one as a Rig or as a
  /// function.
  Correction correction;
  std::shared_ptr<const Rig> rig;

  /// The latest check, and how many pairs ago the checked pair was: 0 if it is this one. It is null
  /// while no pair of the present rig, size and matcher's options has been checked.
  std::shared_ptr<const Health> health;
  std::uint64_t health_age = 0;

  std::vector<Notice> notices;  ///< Those that are new since the last Frame.

  std::shared_ptr<const void> pixels;  ///< Keeps the views valid.
};

/// Rectifies and matches pairs of any size, watches their health, and makes the outputs asked for.
///
///     cstereo::Pipeline pipeline(options, cstereo::Pipeline::Mode::Live);
///     pipeline.set_rig(cstereo::Calibration({"rig.yaml"}));
///     const auto frame = pipeline.process({left, right, time_ns}, cstereo::Frame::kDepthM);
///     for (const cstereo::Notice& notice : frame.notices) log(notice.text);
///
/// The pixels of Frames that are gone are used again. Once the pairs have a steady size, only a
/// health check, self-calibration, the DSI and the scan's two arrays allocate. One thread may use a
/// pipeline at a time. Errors are as for DepthMatcher, and the pipeline stays usable after one.
class CSTEREO_API Pipeline {
 public:
  enum class Mode {
    /// The same pairs always give the same Frames. The first 32 pairs have their health checked
    /// within process(), and then every 32nd. Self-calibration, which is off unless asked for,
    /// corrects each pair from that pair alone.
    Offline,
    /// No pair waits for a health check. One is checked every two seconds, on another thread, and
    /// a later Frame brings the result. Self-calibration is on unless it is turned off. It follows
    /// the pairs on another thread too, but corrects Stills as Offline does.
    Live,
  };

  /// Gives the rig for raw images of a size, and may add sentences for the user. A Calibration is
  /// such a function.
  using RigForSize = std::function<Rig(int width, int height, std::vector<std::string>* notes)>;

  /// Gives the pixels of the file that Options::mask names, with 0 where they hide the image.
  /// io.h's read_mask is such a function. It is called when that name changes.
  using MaskReader = std::function<Image<std::uint8_t>(const std::string& path)>;

  /// Until there is a rig, pairs are rectified by `options.rectification`, or else taken as they
  /// are.
  explicit Pipeline(const Options& options = Options(), Mode mode = Mode::Offline,
                    MaskReader read_mask = nullptr);
  ~Pipeline();
  Pipeline(Pipeline&&) noexcept;
  Pipeline& operator=(Pipeline&&) noexcept;

  /// The next pairs are of this rig, and all that was learnt of the last one is forgotten. The
  /// first two forms take pairs of one size. An empty function, or an empty Rectification, is no
  /// rig.
  void set_rig(const Rig& rig);
  void set_rig(const Rectification& rectification);
  void set_rig(RigForSize rig_for);

  /// Takes effect with the next pair, but for `rectification`, which is ignored. If this throws,
  /// the earlier options stay. A change to one of the matcher's restarts the temporal filter.
  void set_options(const Options& options);

  /// An automatic range ends here at the latest, for a map whose format holds no more.
  void set_greatest_disparity(int disparity);

  /// For the overlays of the next pairs. Throws OptionError for an impossible style.
  void set_overlay_style(const OverlayStyle& style);

  /// As they were given, with the backend that Auto chose.
  const Options& options() const;

  /// Makes ready for raw images of this size, and returns the geometry that their Frames will have.
  RectifiedGeometry prepare(int width, int height);

  /// Waits for the `outputs` of a pair. With none, the pair only feeds the temporal filter and
  /// self-calibration, for the sake of later pairs. No other pair may be in flight.
  Frame process(const TimedPair& pair, unsigned outputs = Frame::kDisparity);

  /// process() in two halves, which give the same Frames in the same order. With two pairs in
  /// flight, a GPU uploads one and downloads the other while it matches. The CPU backend matches
  /// within submit().
  ///
  /// Host images are free again when submit() returns; those on the device must stay as they are
  /// until their Frame has been received. At most 4 pairs may be in flight. If submit() throws, its
  /// pair is not in flight; if receive() throws, its pair no longer is.
  void submit(const TimedPair& pair, unsigned outputs = Frame::kDisparity);

  /// Sleeps until the Frame of the oldest pair in flight is ready.
  Frame receive();

  /// The pairs that were submitted and not yet received.
  int in_flight() const;

  /// For a camera, whose next pair should be taken as late as possible: sleeps until there is just
  /// time to submit a pair before the oldest one is done. False if there is no such time left, so
  /// that submitting now would only delay receive().
  bool wait_until_nearly_done();

  /// After the last pair: waits for a health check that is running, and returns the notices that no
  /// Frame has brought.
  std::vector<Notice> finish();

 private:
  struct State;
  friend struct PipelineAccess;
  std::unique_ptr<State> state_;
};

}  // namespace cstereo
