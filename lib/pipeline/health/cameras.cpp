#include "lib/pipeline/health/cameras.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cstereo {
namespace pipeline {
namespace {

using support::SampleGrid;
using Origin = TimedPair::Origin;

// Drivers and rate converters repeat a frame now and then.
constexpr std::uint64_t kFrozenRepeats = 2, kStalledRepeats = 5;

constexpr double kDarkLevel = 75;  // Of 255. A camera's gain lifts darkness well above black.

// Less detail than this is a flat or a saturated image's, which a working camera may repeat.
constexpr double kFlatDetail = 0.5;

constexpr int kConfident = 128;

// The quarter of an image at its outer edge is left out: what moves there may be seen by one camera
// alone.
bool has_moved(const SampleGrid::Sums& before, const SampleGrid::Sums& now, bool is_left,
               int step) {
  constexpr int kInner = SampleGrid::kColumns * 3 / 4;
  int moved = 0;
  for (int row = 0; row < SampleGrid::kCount; row += SampleGrid::kColumns) {
    const int first = row + (is_left ? SampleGrid::kColumns - kInner : 0);
    for (int i = first; i < first + kInner; ++i) moved += std::abs(now[i] - before[i]) > step;
  }
  return moved > SampleGrid::kCount / 200;
}

bool is_flat_at(const ImageView<const std::uint8_t>& image, int x, int y) {
  const int here = image(x, y);
  return image(x - 2, y) == here && image(x + 2, y) == here && image(x, y - 2) == here &&
         image(x, y + 2) == here;
}

// Flat pixels are left out, as a lens that is covered in white matches a white sky.
double confident_share(const Frame& frame) {
  constexpr int kStep = 8;
  int confident = 0;
  for (int y = kStep / 2; y + 2 < frame.confidence.height; y += kStep) {
    for (int x = kStep / 2; x + 2 < frame.confidence.width; x += kStep)
      confident += frame.confidence(x, y) > kConfident && !is_flat_at(frame.left, x, y);
  }
  const Rect& roi = frame.options.roi;
  const double area = roi.width > 0 ? 1.0 * roi.width * roi.height
                                    : 1.0 * frame.confidence.width * frame.confidence.height;
  return confident * kStep * kStep / area;
}

// More than the share that images of pure noise reach with any preset, whichever filters are on.
// They were measured at up to 72 % with 8 disparities, 29 % with 16, 6 % with 32 and 3 % with 64.
double share_beyond_chance(const Frame& frame) {
  const double range = std::min(frame.options.disparities, frame.geometry.width / 2 + 1);
  return 0.03 + 110 / (range * range);
}

std::string fault_of(CameraState left, CameraState right) {
  if (left == CameraState::Stalled) return "the cameras are stalled: both repeat one frame";
  if (left == CameraState::Duplicate) return "the left and right images are one and the same";
  if (left == CameraState::Dark && right == left) return "both cameras are dark or covered";
  std::string text;
  for (const bool is_left : {true, false}) {
    const CameraState state = is_left ? left : right;
    if (state == CameraState::Working) continue;
    text += std::string(text.empty() ? "the " : ", and the ") + (is_left ? "left" : "right") +
            " camera is " + (state == CameraState::Frozen ? "frozen" : "dark or covered");
  }
  return text;
}

template <typename Pixel, typename Change>
void for_each_pixel(const ImageView<Pixel>& image, const Change& change) {
  for (int y = 0; y < image.height; ++y)
    std::for_each(image.row(y), image.row(y) + image.width, change);
}

template <typename Pixel>
void fill(const ImageView<Pixel>& image, Pixel value) {
  for_each_pixel(image, [value](Pixel& pixel) { pixel = value; });
}

}  // namespace

unsigned CameraMonitor::sample(const TimedPair& pair, const Options& options) {
  enabled_ =
      options.health_check && pair.left.memory == Memory::Host && pair.right.memory == Memory::Host;
  origin_ = pair.origin;
  if (!enabled_) return 0;
  take_samples(pair.left, pair.right, options.input_bits);
  return either_looks_dark() ? Frame::kConfidence | Frame::kLeft : 0;
}

bool CameraMonitor::suspects_fault() const {
  return enabled_ && (either_looks_dark() || state_of(cameras_[0]) != CameraState::Working ||
                      state_of(cameras_[1]) != CameraState::Working);
}

void CameraMonitor::take_samples(const InputImage& left, const InputImage& right, int input_bits) {
  cameras_[0].grid.sample(left);
  cameras_[1].grid.sample(right);
  int bits = std::max(cameras_[0].grid.bits(), cameras_[1].grid.bits());
  if (bits > 8 && input_bits != 0) bits = input_bits;
  for (Camera& camera : cameras_) camera.contrast = camera.grid.contrast(bits);
  for (int side = 0; side < 2; ++side)
    cameras_[side].looks_dark = looks_dark(cameras_[side], cameras_[1 - side]);
  // Two sensors' samples never all agree, however far away the scene is.
  duplicate_ = cameras_[0].contrast.detail >= kFlatDetail &&
               cameras_[0].grid.sums() == cameras_[1].grid.sums();

  for (int side = 0; side < 2; ++side) {
    Camera& camera = cameras_[side];
    const Camera& other = cameras_[1 - side];
    if (camera.grid.repeats() == 0 || origin_ == Origin::Stills)
      camera.behind = camera.has_others_first = false;
    if (!both_show_something()) camera.has_others_first = false;
    if (camera.behind || !both_show_something()) continue;
    if (camera.has_others_first) {
      const int step =
          std::lround(std::max(2.0, other.contrast.detail / 4) * SampleGrid::grey_level(bits));
      camera.behind = has_moved(camera.others_first, other.grid.sums(), side == 1, step);
    } else {
      camera.others_first = other.grid.sums();
      camera.has_others_first = true;
    }
  }
}

// A lens that is covered or uncovered is no motion of the scene. A blank image does count, as the
// samples cannot tell a carpet from noise.
bool CameraMonitor::both_show_something() const {
  for (const Camera& camera : cameras_) {
    if (camera.contrast.detail < kFlatDetail || camera.state == CameraState::Dark) return false;
  }
  return cameras_[0].looks_dark == cameras_[1].looks_dark;
}

// A blank image is a wall or fog if it is bright and the other camera sees the same, and a night
// scene if both see something small at one height.
bool CameraMonitor::looks_dark(const Camera& camera, const Camera& other) const {
  const SampleGrid::Contrast &own = camera.contrast, &others = other.contrast;
  if (others.detail > (own.blank() ? 1.5 : 4) * std::max(own.detail, kFlatDetail)) return true;
  const std::uint32_t near_spots = own.spot_rows | own.spot_rows << 1 | own.spot_rows >> 1;
  const bool as_little = others.blank() || others.structure < 3 * own.structure;
  return own.level < kDarkLevel && own.blank() &&
         !(as_little && (near_spots & others.spot_rows) != 0);
}

CameraState CameraMonitor::state_of(const Camera& camera) const {
  if (!enabled_) return CameraState::Working;
  if (duplicate_) return CameraState::Duplicate;
  if (camera.looks_dark && !pair_matches_) return CameraState::Dark;
  const auto stuck = [](const Camera& any) {
    return any.grid.repeats() >= kStalledRepeats && any.grid.has_shown_noise() &&
           !any.contrast.blank();
  };
  if (mode_ == Pipeline::Mode::Live && origin_ == Origin::Camera && stuck(cameras_[0]) &&
      stuck(cameras_[1])) {
    return CameraState::Stalled;
  }
  return camera.behind && camera.grid.repeats() >= kFrozenRepeats ? CameraState::Frozen
                                                                  : CameraState::Working;
}

void CameraMonitor::judge(Frame& frame, Notices& notices) {
  CameraState &left = cameras_[0].state, &right = cameras_[1].state;
  const bool stills = origin_ == Origin::Stills;
  // The samples cannot tell a faint, fine texture from noise, but the matcher can. To leave a dark
  // spell takes more than to enter one, or dusk would bring a notice with each pair.
  const bool was_dark = !stills && (left == CameraState::Dark || right == CameraState::Dark);
  pair_matches_ = !enabled_ || !either_looks_dark() || frame.confidence.empty() ||
                  confident_share(frame) > share_beyond_chance(frame) + (was_dark ? 0.04 : 0);
  frame.left_camera = state_of(cameras_[0]);
  frame.right_camera = state_of(cameras_[1]);
  frame.camera_fault = fault_of(frame.left_camera, frame.right_camera);

  const bool changed = frame.left_camera != left || frame.right_camera != right;
  if (!frame.camera_fault.empty() && (changed || stills)) {
    notices.waiting.push_back({frame.camera_fault + "; there is no depth", true});
  } else if (changed && !stills && enabled_) {
    const char* who = left == CameraState::Working    ? "the right camera works"
                      : right == CameraState::Working ? "the left camera works"
                                                      : "both cameras work";
    notices.waiting.push_back({who + std::string(" again"), false});
  }
  left = frame.left_camera;
  right = frame.right_camera;
}

void clear_depth(const DepthOutputs& outputs) {
  const float unknown = std::numeric_limits<float>::quiet_NaN();
  fill(outputs.disparity, kInvalidDisparity);
  fill(outputs.confidence, std::uint8_t{0});
  fill(outputs.depth_m, unknown);
  fill(outputs.depth_mm, std::uint16_t{0});
  for_each_pixel(outputs.points, [=](CloudPoint& point) { point.x = point.y = point.z = unknown; });
}

}  // namespace pipeline

const char* to_string(CameraState state) {
  const char* const names[] = {"working", "frozen", "stalled", "dark", "duplicate"};
  return names[static_cast<int>(state)];
}

}  // namespace cstereo
