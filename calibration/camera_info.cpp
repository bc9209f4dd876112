// A message is handed to the reader of camera_info files, so the two mean the same.
#include "cstereo/camera_info.h"

#include <algorithm>

#include "calibration/files/formats.h"

namespace cstereo {
namespace {

// Moves the origin to `offset` and divides by `binning`, in a matrix's row for one image axis. ROS
// bins without the half pixel that resizing needs, and its consumers expect the same of us.
void adjust_row(std::vector<double>& matrix, std::size_t row, int offset, int binning) {
  const std::size_t columns = matrix.size() / 3;
  for (std::size_t i = 0; i < columns; ++i) {
    double& cell = matrix[row * columns + i];
    cell = (cell - offset * matrix[2 * columns + i]) / binning;
  }
}

CameraInfo as_captured(CameraInfo info) {
  const Rect area = info.roi.width > 0 ? info.roi : Rect(0, 0, info.width, info.height);
  const int across = std::max(info.binning_x, 1), down = std::max(info.binning_y, 1);
  for (std::vector<double>* matrix : {&info.k, &info.p}) {
    adjust_row(*matrix, 0, area.x, across);
    adjust_row(*matrix, 1, area.y, down);
  }
  info.width = area.width / across;
  info.height = area.height / down;
  return info;
}

CameraInfo as_rectified(CameraInfo info) {
  for (int i = 0; i < 9; ++i) info.k[i] = info.p[i / 3 * 4 + i % 3];
  info.r.assign(kNoRotation.begin(), kNoRotation.end());
  info.distortion_model = "plumb_bob";
  info.d.assign(5, 0);
  return info;
}

calibration::Fields fields_of(const std::string& topic, const CameraInfo& message, bool rectified) {
  if (message.k.size() != 9 || message.p.size() != 12) {
    throw Error(topic + " must have 9 numbers in K, and 12 in P");
  }
  if (message.p[0] == 0) throw Error(topic + " is that of a camera that was never calibrated");
  const CameraInfo info = as_captured(rectified ? as_rectified(message) : message);
  calibration::Fields fields(topic, "the message");
  const auto add = [&fields](const char* key, const std::vector<double>& numbers) {
    std::string list;
    for (const double number : numbers) list += text::exact(number) + " ";
    fields.add(key, list);
  };
  fields.add("size", std::to_string(info.width) + " " + std::to_string(info.height));
  fields.add("distortion_model", info.distortion_model);
  fields.add("camera_name", topic);
  add("D", info.d);
  add("K", info.k);
  add("R", info.r);
  add("P", info.p);
  return fields;
}

// depthai-ros puts the negative Tx on the left camera. So do exchanged topics, but their cameras
// share one frame, as ROS's convention has it, or else the left one's is named right.
bool is_from_depthai(const CameraInfo& left, const CameraInfo& right) {
  const auto side_of = [](const CameraInfo& info) {
    return calibration::matches(info.frame_id, "right") -
           calibration::matches(info.frame_id, "left");
  };
  return left.p[3] < 0 && right.p[3] == 0 && side_of(left) < side_of(right);
}

}  // namespace

Rig rig_from(const CameraInfo& left, const CameraInfo& right, bool rectified, Notes& notes) {
  const calibration::Files messages = {fields_of("left/camera_info", left, rectified),
                                       fields_of("right/camera_info", right, rectified)};
  // Files may come in either order, but here the images would be matched the wrong way round.
  const double baseline = left.p[3] / left.p[0] - right.p[3] / right.p[0];
  if (!(baseline > 0) && !is_from_depthai(left, right)) {
    throw Error(
        "right/camera_info's P[3] is " + text::rounded(right.p[3]) +
        ", but must be -fx * baseline: the cameras are swapped (exchange their topics), or not "
        "calibrated as a pair");
  }
  const CalibrationHints none;
  calibration::Reading reading(none);
  Rig rig = calibration::read_ros(messages, reading).front();
  notes = reading.notes;
  if (std::fabs(baseline) > 3) {
    notes.push_back("its baseline is " + text::rounded(std::fabs(baseline)) +
                    ", which is taken as metres");
  }
  return rig;
}

}  // namespace cstereo
