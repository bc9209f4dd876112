// ROS's camera_info, one for each camera: as camera_calibration saves it, or as a topic's echo
// prints the message. Each camera's R and P imply the pose, with Tx = -fx * baseline.
#include "calibration/files/formats.h"
#include "calibration/hints.h"
#include "lib/io/files.h"

namespace cstereo {
namespace calibration {
namespace {

// -1 for a name that says left, 1 for one that says right, and else 0.
int side_in(const std::string& name) {
  return matches(name, "right") - matches(name, "left");
}

// The same for the first camera, if the two names together tell.
int side_of_first(const std::string& first, const std::string& second) {
  const int order = side_in(first) - side_in(second);
  return (order > 0) - (order < 0);
}

// A driver that reads out a window of the sensor keeps the whole sensor's matrices.
void crop(const Fields& file, Camera& camera, Projection& projection, cv::Size& size) {
  const Fields roi = file.marked("roi");
  const cv::Size region = size_of(roi);
  if (region == cv::Size() || region == size) return;
  const auto offset = [&](const char* name) { return roi.find(name) ? roi.at(name).number() : 0; };
  const double x = offset("x_offset"), y = offset("y_offset");
  if (std::min(x, y) < 0 || x + region.width > size.width || y + region.height > size.height) {
    roi.fail("lies outside the " + size_text(size.width, size.height) + " image");
  }
  for (Camera* moved : {&camera, &projection.ideal}) {
    moved->cx_px -= x;
    moved->cy_px -= y;
  }
  size = region;
}

// Drivers and simulators leave Tx out of a pair that is otherwise rectified. Cameras that were
// calibrated one at a time have no Tx either, and no rotation.
void require_baseline(const Rig& rig, const Projection& first, const Projection& second,
                      const Fields& file, const Reading& reading) {
  const bool turned = first.rotation != kNoRotation || second.rotation != kNoRotation;
  const bool distorted =
      rig.left.distortion != Camera().distortion || rig.right.distortion != Camera().distortion;
  const std::string problem = "has the other's Tx, so there is no baseline";
  if (!share_rows(first, second) || (distorted && !turned)) {
    file.fail(problem +
              ", nor a rotation: the cameras were calibrated apart; calibrate the two as a pair");
  }
  if (reading.hints.baseline_m == 0)
    file.fail(problem + "; give it with " + spelt(hint::kBaseline));
}

// Whether the second camera is the left one. ROS makes the left camera the origin, but depthai-ros
// the right one, and some of its versions give Tx the wrong sign as well.
bool is_backwards(const Files& files, Projection (&projections)[2], Notes& notes) {
  const auto name = [&](int i) {
    return files[i].find("camera_name header.frame_id frame_id").text;
  };
  const int inside = side_of_first(name(0), name(1));
  const int named =
      inside != 0 ? inside
                  : side_of_first(support::name_of(files[0].path), support::name_of(files[1].path));
  const cv::Vec3d p = projections[0].offset, q = projections[1].offset;
  if (p == q) return named > 0;
  const bool by_origin = std::make_pair(cv::norm(q), -q[0]) < std::make_pair(cv::norm(p), -p[0]);
  if (named == 0 || (named > 0) == by_origin) return by_origin;
  cv::Vec3d& of_left = projections[named > 0].offset;
  if (of_left[0] >= projections[named < 0].offset[0]) return named > 0;
  const std::string conflict = "the sign of Tx puts the camera named left on the right; ";
  if (inside == 0) {
    notes.push_back(conflict +
                    "Tx was believed, and not the files' names, so that camera's images must be "
                    "given as the right ones");
    return by_origin;
  }
  notes.push_back(conflict +
                  "the names were believed, as some versions of depthai-ros write that sign");
  of_left = 2 * projections[named < 0].offset - of_left;
  return named > 0;
}

}  // namespace

Rigs read_ros(const Files& files, Reading& reading) {
  if (files.size() == 1) files[0].fail("is one camera's ROS camera_info; give the other's too");
  Rig rig = rig_of(files[0], files[1], reading.hints.model);
  Projection projections[2] = {Projection(files[0]), Projection(files[1])};
  const cv::Size whole(rig.width, rig.height);
  cv::Size sizes[2] = {whole, whole};
  for (int i = 0; i < 2; ++i) {
    Camera& camera = i == 0 ? rig.left : rig.right;
    // Converters leave "plumb_bob" on a fisheye's coefficients, which no real p1 and p2 could be.
    const Model model = model_of(files[i]);
    const bool odd =
        model == Model::Pinhole && std::hypot(camera.distortion[2], camera.distortion[3]) > 0.01;
    if (reading.hints.model == Model::FromFile && (model == Model::FromFile || odd)) {
      doubt_pinhole(camera, files[i], reading.notes);
    }
    crop(files[i], camera, projections[i], sizes[i]);
  }
  if (sizes[0] != sizes[1]) files[1].fail("has a roi of another size than the other camera's");
  set_size(rig, sizes[0]);
  reading.size_is_sure = sizes[0] != whole;

  const bool backwards = is_backwards(files, projections, reading.notes);
  Projection &left = projections[backwards], &right = projections[!backwards];
  if (backwards) std::swap(rig.left, rig.right);
  if (left.offset == right.offset) {
    require_baseline(rig, left, right, files[1], reading);
    right.offset[0] -= reading.hints.baseline_m;
  }
  set_view(rig, left, right, reading.notes);
  return {rig};
}

}  // namespace calibration
}  // namespace cstereo
