// A file with no schema: OpenCV's FileStorage, NumPy's arrays, or a script's own JSON or YAML. The
// names are those of OpenCV's stereo_calib sample (M1, D1, M2, D2, R, T, R1, P1, R2, P2), or
// whatever a person chose. Nothing in it need say the image size, the unit or the lens model.
#include <cstring>

#include "calibration/files/formats.h"
#include "calibration/hints.h"

namespace cstereo {
namespace calibration {
namespace {

constexpr char kUnits[] = "mm cm m meters metres";

// Every name of a list, each with every one of `endings`.
std::string with_endings(const std::string& names, const std::string& endings) {
  std::string all = names;
  for (const std::string& name : text::split(names, " ")) {
    for (const std::string& ending : text::split(endings, " "))
      all.append(" ").append(name).append(ending);
  }
  return all;
}

void merge(Fields& fields, const Fields& more) {
  fields.by_name.insert(more.by_name.begin(), more.by_name.end());
}

bool has_pinhole(const Fields& camera) {
  return camera.find_array(kMatrix + std::string(" focal_length fc")) || camera.find(kFocal);
}

// The parts of a rig in the fields of all files.
struct Parts {
  Fields all, left, right;
  std::string sense;  ///< Of the pose: "direct", "inverse", or empty if the user has not said.

  explicit Parts(const Files& files) : all(files[0].unnested()), left(all.path), right(all.path) {
    if (files.size() == 2) merge(all, files[1].unnested());
    merge(all, all.marked("stereo relative extrinsic"));
    // R_matrix is not the right camera's matrix, and a k1 of one number is no camera's.
    Fields marked = all;
    marked.by_name.erase(plain_name("R_matrix"));
    for (const char* name : {"k1", "k2", "p1", "p2"}) {
      if (!marked.find_array(name)) marked.by_name.erase(name);
    }
    const Fields zeroth = marked.marked("0 cam0");
    const int first = has_pinhole(zeroth) || zeroth.find("cx") ? 0 : 1;
    left = marked.marked(cv::format("left l left_cam cam_left cam_l one %d cam%d", first, first));
    right = marked.marked(
        cv::format("right r right_cam cam_right cam_r two %d cam%d", first + 1, first + 1));
    // Rectified cameras may differ only in cx, and state the rest once.
    for (Fields* camera : {&left, &right}) {
      if (has_pinhole(*camera) || !camera->find("cx")) continue;
      for (const std::string& name : text::split(kFocal + std::string(" fy cy"), " ")) {
        if (all.find(name) && !camera->find(name))
          camera->by_name.emplace(plain_name(name), all.at(name));
      }
    }
  }

  // "K1=cam_a,D1=0" gives each part by its key, or as none.
  void assign(const std::string& keys) {
    const std::map<std::string, std::pair<Fields*, std::string>> names_of = {
        {"k1", {&left, kMatrix}},
        {"d1", {&left, kDistortion}},
        {"k2", {&right, kMatrix}},
        {"d2", {&right, kDistortion}},
        {"r", {&all, kRotation}},
        {"t", {&all, kTranslation}},
        {"size", {&all, kSize + std::string(" ") + kWidth}}};
    for (const std::string& entry : text::split(keys, ",")) {
      const std::vector<std::string> sides = text::split(entry, "=");
      const std::string part = sides.size() == 2 ? text::lower_case(text::trimmed(sides[0])) : "";
      if (part == "pose" && (sides[1] == "direct" || sides[1] == "inverse")) {
        sense = sides[1];
        continue;
      }
      if (names_of.count(part) == 0) {
        throw OptionError(
            spelt(hint::kKeys) + " has " + text::quoted(entry) +
            ", but takes K1, D1, K2, D2, R, T or size=KEY, and pose=direct or inverse");
      }
      Field field = all.find(text::replaced(sides[1], " ", "_"));
      if (!field && sides[1] == "0") field = {all.path, "0", "0 0 0", 0};
      if (!field) all.fail("has no " + text::quoted(sides[1]) + "; its keys are " + all.keys());
      Fields& owner = *names_of.at(part).first;
      const std::vector<std::string> names = text::split(names_of.at(part).second, " ");
      for (const std::string& name : names) owner.by_name.erase(plain_name(name));
      owner.by_name.emplace(plain_name(names[0]), field);
    }
  }

  [[noreturn]] void lack(const std::string& what, const char* part) const {
    if (matches(all.keys(), "map") && !has_pinhole(left)) {
      all.fail(
          "holds remap tables but no cameras, so no depth can come of it; save the camera "
          "matrices, the distortion coefficients, R and T that they were made from");
    }
    if (has_pinhole(all) && !has_pinhole(left) && !has_pinhole(right) && part[0] == 'K') {
      all.fail(
          "holds one camera, but a rig is two cameras and the pose between them; calibrate them as "
          "a pair, or for rectified images give " +
          spelt(hint::kFocal) + " and " + spelt(hint::kBaseline));
    }
    all.fail("lacks " + what + "; give the calibration's second file too, or name the key, as in " +
             spelt(hint::kKeys, part + std::string("=KEY")) + ". Its keys are " + all.keys());
  }
};

// A rotation and a translation, or one 4x4 matrix.
struct StatedPose {
  Field rotation, translation;

  explicit StatedPose(const Fields& fields)
      : rotation(fields.find(kRotation)),
        translation(fields.find_array(with_endings(kTranslation, kUnits) +
                                      " extrinsics extrinsic extrinsic_matrix transform "
                                      "transformation transformation_matrix RT T_cn_cnm1")) {}

  bool is_matrix() const { return text::split(translation.text, " \n,;[]").size() >= 12; }
  explicit operator bool() const { return translation && (rotation || is_matrix()); }
  std::string keys() const {
    return is_matrix() ? translation.key : rotation.key + " and " + translation.key;
  }

  Pose pose() const {
    if (is_matrix()) return pose_of(translation);
    return {matrix_of(rotation_of(rotation)), cv::Vec3d(translation.numbers(3).data())};
  }
};

// Sets the pose, if there is one, and returns its fields. OpenCV's R and T take the left camera's
// axes to the right one's. Names such as T_lr, and a pose for each camera, are used in both senses;
// where OpenCV's would put the left camera on the right, either could be the fault.
StatedPose place(Rig& rig, const Parts& parts, std::string& taken) {
  const char* const forward =
      "left_to_right left2right l_to_r l2r right_from_left cam1_to_cam2 cam0_to_cam1 1_to_2 0_to_1";
  const char* const backward =
      "right_to_left right2left r_to_l r2l left_from_right cam2_to_cam1 cam1_to_cam0 2_to_1 1_to_0";
  const char* const either =
      "left_right right_left lr rl 12 21 01 10 c1_c2 c2_c1 cam0_cam1 cam1_cam0";
  const auto set = [&](const Pose& direct, const Pose& inverse, const char* marks) {
    const bool inverted = parts.sense.empty() ? marks == backward : parts.sense == "inverse";
    set_pose(rig, inverted ? inverse : direct);
    if (marks == either && parts.sense.empty() && is_swapped(rig)) {
      parts.all.fail("is ambiguous: by " + taken +
                     ", either the cameras are swapped (say so with " +
                     spelt(hint::kKeys, "pose=direct") +
                     ") or the pose is the inverse of OpenCV's (pose=inverse)");
    }
    if (inverted) taken += ", inverted,";
  };
  for (const char* marks : {forward, backward, "", either}) {
    StatedPose stated(marks[0] == '\0' ? parts.all : parts.all.marked(marks));
    if (!stated) continue;
    taken = stated.keys();
    set(stated.pose(), stated.pose().inverse(), marks);
    return stated;
  }
  StatedPose second(parts.right);
  if (!second) return second;
  const StatedPose first(parts.left);
  const Pose origin = first ? first.pose() : Pose{cv::Matx33d::eye(), cv::Vec3d()};
  taken = (first ? first.keys() + " with " : "") + second.keys();
  set(second.pose() * origin.inverse(), second.pose().inverse() * origin, either);
  return second;
}

// The unit may end the translation's key, have a key of its own, or follow from a baseline_mm.
double metres_per_unit(const Fields& all, const Field& length, double baseline) {
  const auto ending = [](const Field& field) {
    std::vector<std::string> unit;
    return matches(field.key, "(?:_|(?-i)(?<=[a-z])(?=[A-Z]))([cm]?m|met(?:er|re)s)$", &unit)
               ? metres_in(unit[0])
               : 0;
  };
  if (ending(length) > 0) return ending(length);
  const Field unit = all.find(
      "translation_unit translation_units T_unit T_units length_unit length_units units unit "
      "world_units");
  if (metres_in(unit.text) > 0) return metres_in(unit.text);
  const Field stated = all.find(with_endings("baseline", kUnits).substr(std::strlen("baseline")));
  double number = 0;
  if (!text::parse_number(stated.text, number)) return 0;
  for (const double metres : {1.0, 0.01, 0.001}) {
    if (std::fabs(baseline * metres / (std::fabs(number) * ending(stated)) - 1) < 0.02)
      return metres;
  }
  return 0;
}

// One camera, or two without distortion, and a baseline.
Rig read_rectified(const Parts& parts, const Field& baseline, Reading& reading) {
  const bool two = has_pinhole(parts.left) && has_pinhole(parts.right);
  const auto camera_of = [&](const Fields& fields) {
    Camera camera = pinhole_of(fields);
    set_lens(camera, fields);
    if (camera.distortion != Camera().distortion)
      parts.lack("the pose between the cameras (R and T)", "R=KEY,T");
    return camera;
  };
  Rig rig = rectified_rig(camera_of(two ? parts.left : parts.all), std::fabs(baseline.number()));
  if (two) rig.right = camera_of(parts.right);
  set_size(rig, size_of(two && size_of(parts.left) != cv::Size() ? parts.left : parts.all));
  reading.metres_per_unit = metres_per_unit(parts.all, baseline, baseline_of(rig));
  reading.notes.push_back("it has " + baseline.key +
                          " but no R and T, so the frames must be rectified already");
  return rig;
}

void require_camera(const Parts& parts, bool right, Model model) {
  const Fields& fields = right ? parts.right : parts.left;
  const std::string whose = right ? "the right camera's " : "the left camera's ";
  if (!has_pinhole(fields)) parts.lack(whose + "matrix", right ? "K2" : "K1");
  Camera camera = pinhole_of(fields);
  if (!set_lens(camera, fields, model))
    parts.lack(whose + "distortion (0 for none)", right ? "D2" : "D1");
}

// A broken rectification does no harm where there is a pose to make another from.
bool set_own_view(Rig& rig, const Parts& parts, bool placed, Notes& notes) {
  for (const Fields* camera : {&parts.left, &parts.right}) {
    if (!camera->find_array(kRectifying) || !camera->find_array(kProjection)) return false;
  }
  const Pose pose = pose_of(rig);
  try {
    set_view(rig, Projection(parts.left), Projection(parts.right), notes);
  } catch (const Error&) {
    if (!placed) throw;
    notes.push_back("its rectification (" + parts.left.at(kProjection).key +
                    " and the rest) is unusable, and was made afresh");
  }
  if (placed) set_pose(rig, pose);
  return true;
}

std::string keys_of(const Fields& camera) {
  std::vector<std::string> keys;
  for (const Field& field : {camera.find_array(kMatrix), camera.find(kDistortion)}) {
    if (field) keys.push_back(field.key);
  }
  return camera.find_array(kMatrix)
             ? text::join(keys, " and ")
             : camera.find(kFocal + std::string(" focal_length fc")).key + " and the rest";
}

}  // namespace

bool has_named_arrays(const Fields& file) {
  const Parts parts({file});
  return has_pinhole(parts.all) || has_pinhole(parts.left) || has_pinhole(parts.right) ||
         StatedPose(parts.all).translation || parts.right.find_array(kProjection) ||
         matches(file.keys(), "map_?([lr]|left|right|[xy12])");
}

Rigs read_named_arrays(const Files& files, Reading& reading) {
  Parts parts(files);
  parts.assign(reading.hints.keys);
  const Fields &all = parts.all, &left = parts.left, &right = parts.right;
  Rig rig;
  std::string pose_keys;
  const Field baseline = all.find(with_endings("baseline", kUnits));
  if (baseline && (has_pinhole(all) || (has_pinhole(left) && has_pinhole(right))) &&
      !right.find_array(kProjection) && !place(rig, parts, pose_keys)) {
    return {read_rectified(parts, baseline, reading)};
  }

  Model model = reading.hints.model;
  if (model == Model::FromFile) model = left.find("D_FE") ? Model::Fisheye : model_of(all);
  require_camera(parts, false, model);
  require_camera(parts, true, model);
  rig = rig_of(left, right, model);
  const StatedPose pose = place(rig, parts, pose_keys);
  if (model == Model::FromFile && model_of(left) == Model::FromFile) {
    doubt_pinhole(rig.left, left, reading.notes);
    doubt_pinhole(rig.right, right, reading.notes);
  }
  if (rig.width == 0) set_size(rig, size_of(all));
  if (!set_own_view(rig, parts, static_cast<bool>(pose), reading.notes) && !pose) {
    parts.lack("the pose between the cameras (R and T)", "R=KEY,T");
  }
  reading.metres_per_unit = metres_per_unit(all, pose.translation, baseline_of(rig));

  const std::string taken = "took " + keys_of(left) + " for the left camera, " + keys_of(right) +
                            " for the right one, and " + (pose ? pose_keys : "the projections") +
                            " for the pose";
  if (!matches(taken, "^took [KM]1 and D1 .* [KM]2 and D2 .* and (R and T|the projections) for"))
    reading.notes.push_back(taken);
  return {rig};
}

}  // namespace calibration
}  // namespace cstereo
