// Our own rig file, which docs/calibration.md defines, and the writing of it and of ROS's files.
#include "calibration/board/trusted_angle.h"
#include "calibration/files/formats.h"

namespace cstereo {
namespace calibration {
namespace {

// Version 2 adds `swapped` and `trusted_angle_rad`.
constexpr int kLatestVersion = 2;

// The oldest that can hold the rig, so that older programs read what they can.
int version_for(const Rig& rig) {
  return rig.swapped || rig.left.trusted_angle_rad > 0 || rig.right.trusted_angle_rad > 0 ? 2 : 1;
}

Camera read_camera(const Fields& fields) {
  const std::vector<double> focal = fields.at("focal_px").numbers(2);
  const std::vector<double> centre = fields.at("principal_point_px").numbers(2);
  Camera camera = pinhole(focal[0], focal[1], centre[0], centre[1]);
  if (fields.find("skew_px")) camera.skew_px = fields.at("skew_px").number();
  if (const Field angle = fields.find("trusted_angle_rad"))
    camera.trusted_angle_rad = angle.number();
  if (!fields.find("lens distortion prism_and_tilt")) return camera;
  try {
    camera.lens = parse_lens(text::lower_case(fields.at("lens").text));
  } catch (const OptionError& error) {
    text::fail_at(fields.path, fields.at("lens").line, error.what());
  }
  const std::vector<double> k = fields.at("distortion").numbers(coefficients_of(camera).size());
  std::copy(k.begin(), k.end(), camera.distortion.begin());
  if (const Field more = fields.find("prism_and_tilt")) {
    std::copy_n(more.numbers(6).begin(), 6, camera.prism_and_tilt.begin());
  }
  return camera;
}

RectifiedView read_view(const Fields& fields) {
  const std::vector<double> focal = fields.at("focal_px").numbers(2);
  if (focal[0] <= 0) fields.at("focal_px").fail("must be positive");
  const auto ideal = [&](const char* cx) {
    return pinhole(focal[0], focal[1], fields.at(cx).number(), fields.at("cy_px").number());
  };
  const cv::Size size = size_of(fields.at("image_size"));
  RectifiedView view;
  view.left_rotation = rotation_of(fields.at("left_rotation"));
  view.right_rotation = rotation_of(fields.at("right_rotation"));
  view.geometry = geometry_of(ideal("left_cx_px"), ideal("right_cx_px"), size.width, size.height);
  return view;
}

// Some keys are optional, so a misspelt one would otherwise pass for an absent one.
void refuse_unknown_keys(const Fields& file) {
  const char* const known =
      "^(cstereo_rig|length_unit|image_size|swapped|rotation|translation|"
      "(left|right)\\.(focal_px|principal_point_px|lens|distortion|prism_and_tilt|skew_px|"
      "trusted_angle_rad)|"
      "rectified\\.(image_size|focal_px|cy_px|(left|right)_(cx_px|rotation)))$";
  for (const auto& entry : file.by_name) {
    if (!matches(entry.second.key, known)) entry.second.fail("is not a key of a rig file");
  }
}

template <typename Numbers>
std::string list_text(const Numbers& numbers) {
  std::vector<std::string> words(numbers.size());
  std::transform(numbers.begin(), numbers.end(), words.begin(), text::exact);
  return "[" + text::join(words, ", ") + "]";
}

std::string pair_text(double first, double second) {
  return list_text(std::vector<double>{first, second});
}

std::string rotation_text(const Rotation& rotation, const std::string& indent) {
  std::string out;
  for (auto row = rotation.begin(); row != rotation.end(); row += 3) {
    out += "\n" + indent + "- " + list_text(std::vector<double>(row, row + 3));
  }
  return out;
}

void write_camera(std::ostream& out, const char* name, const Camera& camera) {
  out << name << ":\n  focal_px: " << pair_text(camera.fx_px, camera.fy_px)
      << "\n  principal_point_px: " << pair_text(camera.cx_px, camera.cy_px)
      << "\n  lens: " << to_string(camera.lens)
      << "\n  distortion: " << list_text(coefficients_of(camera)) << "\n";
  if (camera.skew_px != 0) out << "  skew_px: " << text::exact(camera.skew_px) << "\n";
  if (geometry::has_prism_or_tilt(camera)) {
    out << "  prism_and_tilt: " << list_text(camera.prism_and_tilt) << "\n";
  }
  if (camera.trusted_angle_rad > 0) {
    out << "  trusted_angle_rad: " << text::exact(camera.trusted_angle_rad)
        << "  # No depth further from the axis: the lens is unknown there.\n";
  }
}

void write_view(std::ostream& out, const RectifiedView& view) {
  const RectifiedGeometry& ideal = view.geometry;
  out << "rectified:\n  image_size: " << pair_text(ideal.width, ideal.height)
      << "\n  focal_px: " << pair_text(ideal.focal_px, ideal.focal_y_px)
      << "\n  left_cx_px: " << text::exact(ideal.left_cx_px)
      << "\n  right_cx_px: " << text::exact(ideal.right_cx_px)
      << "\n  cy_px: " << text::exact(ideal.cy_px)
      << "\n  left_rotation:" << rotation_text(view.left_rotation, "    ")
      << "\n  right_rotation:" << rotation_text(view.right_rotation, "    ") << "\n";
}

template <typename Numbers>
void write_matrix(std::ostream& out, const char* name, std::size_t rows, const Numbers& numbers) {
  out << name << ":\n  rows: " << rows << "\n  cols: " << numbers.size() / rows
      << "\n  data: " << list_text(numbers) << "\n";
}

// ROS's files have no place for a trusted angle, so their view is narrowed until it keeps to it.
RectifiedView trusted_view(const Rig& rig) {
  RectifiedView view = view_of(rig);
  RectifiedGeometry& ideal = view.geometry;
  for (int step = 0; step < 200; ++step) {
    if (untrusted_part(rig, view) == 0) return view;
    ideal.focal_px *= 1.01;
    ideal.focal_y_px *= 1.01;
  }
  throw Error(
      "too little of the lenses is known for ROS's files; add views near the image's edges");
}

std::string ros_text(const Rig& rig, bool right) {
  // In the order of enum Lens.
  const char* const models[] = {"plumb_bob", "rational_polynomial", "equidistant"};
  const Camera& camera = right ? rig.right : rig.left;
  const RectifiedView view = trusted_view(rig);
  const RectifiedGeometry& ideal = view.geometry;
  const double cx = right ? ideal.right_cx_px : ideal.left_cx_px;
  const double tx = right ? -ideal.focal_px * ideal.baseline_m : 0;
  const cv::Matx33d k = matrix_of(camera);
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << "image_width: " << rig.width << "\nimage_height: " << rig.height
      << "\ncamera_name: " << (right ? "right" : "left") << "\n";
  write_matrix(out, "camera_matrix", 3, std::vector<double>(k.val, k.val + 9));
  out << "distortion_model: " << models[static_cast<int>(camera.lens)] << "\n";
  std::vector<double> d = coefficients_of(camera);
  if (geometry::has_prism_or_tilt(camera))
    d.insert(d.end(), camera.prism_and_tilt.begin(), camera.prism_and_tilt.end());
  write_matrix(out, "distortion_coefficients", 1, d);
  write_matrix(out, "rectification_matrix", 3, right ? view.right_rotation : view.left_rotation);
  write_matrix(out, "projection_matrix", 3,
               std::vector<double>{ideal.focal_px, 0, cx, tx, 0, ideal.focal_y_px, ideal.cy_px, 0,
                                   0, 0, 1, 0});
  return out.str();
}

// Every file that we write states metres.
void validate_for_writing(const Rig& rig) {
  validate(rig);
  if (!rig.metric) throw Error("the baseline's unit is unknown, and the file must state metres");
}

}  // namespace

Rigs read_rig_file(const Files& files, Reading& reading) {
  const Fields& file = files[0];
  const Field version = file.at("cstereo_rig"), unit = file.find("length_unit");
  if (version.integer() < 1 || version.integer() > kLatestVersion) {
    version.fail("is version " + version.text + ", but this cstereo reads versions 1 to " +
                 std::to_string(kLatestVersion));
  }
  refuse_unknown_keys(file);
  Rig rig;
  set_size(rig, size_of(file.at("image_size")));
  rig.left = read_camera(file.marked("left"));
  rig.right = read_camera(file.marked("right"));
  if (const Field swapped = file.find("swapped")) {
    if (swapped.text != "true" && swapped.text != "false") swapped.refuse("true or false");
    rig.swapped = swapped.text == "true";
  }
  if (file.find("rotation")) rig.rotation = rotation_of(file.at("rotation"));
  reading.metres_per_unit = metres_in(file.at("length_unit").text);
  if (reading.metres_per_unit == 0) unit.refuse("m, cm or mm");
  reading.size_is_sure = true;
  const std::vector<double> translation = file.at("translation").numbers(3);
  std::copy(translation.begin(), translation.end(), rig.translation_m.begin());
  if (!file.marked("rectified").by_name.empty()) rig.view = read_view(file.marked("rectified"));
  return {rig};
}

}  // namespace calibration

std::string to_yaml(const Rig& rig) {
  calibration::validate_for_writing(rig);
  std::ostringstream out;
  out << "cstereo_rig: " << calibration::version_for(rig)
      << "\nlength_unit: m\nimage_size: " << calibration::pair_text(rig.width, rig.height) << "\n";
  if (rig.swapped) out << "swapped: true  # The right camera's images come as the left ones.\n";
  calibration::write_camera(out, "left", rig.left);
  calibration::write_camera(out, "right", rig.right);
  out << "# A point p in the left camera's axes is rotation * p + translation in the right one's.\n"
      << "rotation:" << calibration::rotation_text(rig.rotation, "  ")
      << "\ntranslation: " << calibration::list_text(rig.translation_m) << "\n";
  if (calibration::has_view(rig)) calibration::write_view(out, rig.view);
  return out.str();
}

std::array<std::string, 2> to_ros_yaml(const Rig& rig) {
  calibration::validate_for_writing(rig);
  return {{calibration::ros_text(rig, false), calibration::ros_text(rig, true)}};
}

}  // namespace cstereo
