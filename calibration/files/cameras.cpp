#include "calibration/files/cameras.h"

#include "calibration/hints.h"

namespace cstereo {
namespace calibration {
namespace {

void set_distortion(Camera& camera, bool fisheye, std::vector<double> k,
                    const Field& coefficients) {
  const std::size_t given = k.size();
  while (!k.empty() && k.back() == 0) k.pop_back();
  if (fisheye && (given < 4 || k.size() > 4)) {
    coefficients.fail("has " + std::to_string(given) + " numbers, but a fisheye has 4");
  }
  if (!k.empty() && given != 4 && given != 5 && given != 8 && given != 12 && given != 14) {
    coefficients.fail("has " + std::to_string(given) + " numbers, but needs 4, 5, 8, 12 or 14");
  }
  if (k.size() > 5) camera.lens = Lens::Rational;
  if (fisheye) camera.lens = Lens::Equidistant;
  k.resize(14);
  std::copy(k.begin(), k.begin() + 8, camera.distortion.begin());
  std::copy(k.begin() + 8, k.end(), camera.prism_and_tilt.begin());
}

// A fisheye has k1 to k4 and nothing else, which VINS calls k2 to k5.
bool set_named_distortion(Camera& camera, const Fields& fields, Model model) {
  const Field first = fields.find("k1 k2");
  if (!first) return false;
  const bool radial_only = !fields.find("p1") || fields.at("p1").number() == 0;
  const auto numbers = [&](const char* names) {
    std::vector<double> k;
    for (const std::string& name : text::split(names, " "))
      k.push_back(fields.find(name) ? fields.at(name).number() : 0);
    return k;
  };
  const std::vector<double> k = numbers("k1 k2 p1 p2 k3 k4 k5 k6");
  const bool four = radial_only && k[3] == 0 && k[6] == 0 && k[7] == 0 &&
                    (k[5] != 0 || (fields.find("k4") && !fields.find("p1")));
  const bool fisheye = model == Model::FromFile ? four : model == Model::Fisheye;
  set_distortion(camera, fisheye,
                 !fisheye ? k : numbers(fields.find("k1") ? "k1 k2 k3 k4" : "k2 k3 k4 k5"), first);
  return true;
}

}  // namespace

Model model_of(const Fields& fields) {
  const char* const fisheye =
      "equidistant equi fisheye opencvfisheye kannalabrandt kannalabrandt4 kannalabrandt8 kb4";
  const char* const plain =
      "radtan radtan8 radialtangential plumbbob brownconrady rational rationalpolynomial pinhole "
      "opencv standard none";
  const char* const supported = "a radial-tangential, rational or equidistant pinhole's";
  // A camera's model may be its make, so of those only the unsupported ones that we know are
  // refused.
  const Field lens = fields.find("distortion_model lens_model");
  const Field camera = fields.find("camera_model model_type calibration_model camera_type model");
  if (camera.is_one_of("omni omnidir ds doublesphere eucm ucm mei scaramuzza"))
    camera.refuse(supported);
  if (lens.is_one_of(fisheye) || camera.is_one_of(fisheye)) return Model::Fisheye;
  if (!lens.text.empty() && !lens.is_one_of(plain)) lens.refuse(supported);
  if (lens || camera.is_one_of(plain)) return Model::Pinhole;
  const Field flag = fields.find("fisheye fisheye_model is_fisheye use_fisheye");
  bool yes = false;
  if (flag && !text::parse_boolean(flag.text, yes)) flag.refuse("true or false");
  return yes ? Model::Fisheye : flag ? Model::Pinhole : Model::FromFile;
}

Camera pinhole_of(const Field& matrix) {
  std::vector<double> k = matrix.numbers();
  if (k.size() == 4) return pinhole(k[0], k[1], k[2], k[3]);
  k = matrix.numbers(9);
  if (k[0] == 0 && k[4] == 0) matrix.fail("has no focal length: the camera is not calibrated");
  if (k[3] != 0 || k[6] != 0 || k[7] != 0 || k[8] != 1) {
    matrix.fail(std::string("must be [fx 0 cx, 0 fy cy, 0 0 1], row by row") +
                (k[2] == 0 && k[8] == 1 ? "; if it is MATLAB's, R may be transposed too: give the "
                                          "stereoParameters' own .mat file"
                                        : ""));
  }
  Camera camera = pinhole(k[0], k[4], k[2], k[5]);
  // A ten-thousandth moves no pixel of a 1000-row image by more than 0.05 px.
  if (std::fabs(k[1]) > 1e-4 * std::fabs(k[4])) camera.skew_px = k[1];
  return camera;
}

Camera pinhole_of(const Fields& camera) {
  if (const Field matrix = camera.find_array(kMatrix)) return pinhole_of(matrix);
  if (const Field focal = camera.find_array("focal_length fc")) {
    const std::vector<double> f = focal.numbers(2), c = camera.at("principal_point cc").numbers(2);
    return pinhole(f[0], f[1], c[0], c[1]);
  }
  if (!camera.find(kFocal)) camera.fail("has no camera_matrix, and no fx");
  const Field fx = camera.at(kFocal), fy = camera.find("fy mv focal_length_y focal_y fy_px");
  return pinhole(fx.number(), (fy ? fy : fx).number(),
                 camera.at("cx u0 ppx center_x cx_px").number(),
                 camera.at("cy v0 ppy center_y cy_px").number());
}

bool set_lens(Camera& camera, const Fields& fields, Model model) {
  if (model == Model::FromFile) model = model_of(fields);
  if (fields.find("distortion_model").is_one_of("none")) return true;
  if (const Field list = fields.find(kDistortion)) {
    set_distortion(camera, model == Model::Fisheye, list.numbers(), list);
  } else if (const Field radial = fields.find("radial_distortion")) {
    std::vector<double> k = radial.numbers();
    if (k.size() != 2 && k.size() != 3 && k.size() != 6) radial.refuse("2, 3 or 6 numbers");
    const std::vector<double> p = fields.at("tangential_distortion").numbers(2);
    k.insert(k.begin() + 2, p.begin(), p.end());
    set_distortion(camera, false, k, radial);
  } else {
    return set_named_distortion(camera, fields, model);
  }
  return true;
}

// cv::fisheye always has four coefficients, and a pinhole seldom has.
void doubt_pinhole(const Camera& camera, const Fields& fields, Notes& notes) {
  const Field coefficients = fields.find(kDistortion);
  const std::vector<double> k = coefficients.numbers();
  if (k.size() != 4 || cv::norm(k) == 0) return;
  const bool wide_yet_straight = camera.cx_px > 0.75 * camera.fx_px && k[0] > -0.1;
  if (wide_yet_straight || std::hypot(k[2], k[3]) > 0.01) {
    coefficients.fail("has 4 numbers, which may be a fisheye's or a pinhole's; say which with " +
                      spelt(hint::kLens));
  }
  notes.emplace_back("its 4 distortion coefficients were taken as a pinhole's k1, k2, p1, p2 (" +
                     spelt(hint::kLens) + " says otherwise)");
}

double metres_in(const std::string& unit) {
  if (matches(unit, "^(m|met(er|re)s?)$")) return 1;
  if (matches(unit, "^(cm|centimet(er|re)s?)$")) return 0.01;
  if (matches(unit, "^(mm|millimet(er|re)s?)$")) return 0.001;
  return matches(unit, "^in(ch|ches)?$") ? 0.0254 : 0;
}

cv::Size size_of(const Field& width_and_height) {
  const std::vector<double> sides = width_and_height.numbers(2);
  for (const double side : sides) {
    if (side >= 1 && side <= kMaxImageSide && side == std::floor(side)) continue;
    width_and_height.refuse("a width and a height of 1 to " + std::to_string(kMaxImageSide));
  }
  return {static_cast<int>(sides[0]), static_cast<int>(sides[1])};
}

cv::Size size_of(const Fields& fields) {
  const Field width = fields.find(kWidth), height = fields.find(kHeight);
  if (width && height) return {width.integer(), height.integer()};
  // A size may be a word, such as "HD", or be that of something else.
  const char* const pair = R"(^\W*([\d.e+]{2,})[\s,x]+([\d.e+]{2,})([\s,]+[134](\.0*)?)?\W*$)";
  for (const char* names : {kSize, kShape}) {
    Field size = fields.find(names);
    std::vector<std::string> sides;
    if (!matches(text::replaced(size.text, "\n", " "), pair, &sides)) continue;
    size.text = names == kShape ? sides[1] + " " + sides[0] : sides[0] + " " + sides[1];
    return size_of(size);
  }
  return {};
}

Rig rectified_rig(const Camera& camera, double baseline) {
  Rig rig;
  rig.left = rig.right = camera;
  rig.translation_m[0] = -baseline;
  return rig;
}

Rig rig_of(const Fields& left, const Fields& right, Model model) {
  const auto camera_of = [&](const Fields& fields) {
    if (model == Model::FromFile) model_of(fields);  // The model explains a matrix that is missing.
    Camera camera = pinhole_of(fields);
    if (!set_lens(camera, fields, model)) fields.fail("has no distortion_coefficients");
    return camera;
  };
  Rig rig;
  rig.left = camera_of(left);
  rig.right = camera_of(right);
  const cv::Size first = size_of(left), second = size_of(right);
  if (first != second && second != cv::Size()) {
    right.fail("gives " + size_text(second.width, second.height) + ", but the other camera has " +
               size_text(first.width, first.height) + "; they must be of one size");
  }
  set_size(rig, first);
  return rig;
}

Rotation rotation_of(const Field& rotation) {
  if (rotation.numbers().size() == 3) return rotation_about(cv::Vec3d(rotation.numbers().data()));
  const cv::Matx33d matrix(rotation.numbers(9).data());
  if (!is_rotation(matrix)) rotation.fail("is not a rotation matrix");
  return rotation_of(matrix);
}

Pose pose_of(const Field& matrix) {
  const std::vector<double> m = matrix.numbers(matrix.numbers().size() == 12 ? 12 : 16);
  Pose pose = {{m[0], m[1], m[2], m[4], m[5], m[6], m[8], m[9], m[10]}, {m[3], m[7], m[11]}};
  if (!is_rotation(pose.rotation) || (m.size() == 16 && (m[12] != 0 || m[15] != 1))) {
    matrix.fail("must be a rotation and a translation, row by row");
  }
  return pose;
}

Pose pose_of(const Fields& fields) {
  return {matrix_of(rotation_of(fields.at(kRotation))),
          cv::Vec3d(fields.at(kTranslation).numbers(3).data())};
}

Projection::Projection(const Fields& camera) {
  const Field matrix = camera.at(kProjection);
  const std::vector<double> p = matrix.numbers(12);
  if (p[0] == 0 || p[5] == 0 || p[1] != 0 || p[4] != 0 || p[8] != 0 || p[9] != 0 || p[10] != 1) {
    matrix.fail("must be [fx 0 cx Tx, 0 fy cy Ty, 0 0 1 Tz]");
  }
  if (const Field rectifying = camera.find(kRectifying)) rotation = rotation_of(rectifying);
  ideal = pinhole(p[0], p[5], p[2], p[6]);
  offset = {(p[3] - p[2] * p[11]) / p[0], (p[7] - p[6] * p[11]) / p[5], p[11]};
}

bool share_rows(const Projection& first, const Projection& second) {
  const Camera &a = first.ideal, &b = second.ideal;
  return cv::norm(cv::Vec3d(a.fx_px - b.fx_px, a.fy_px - b.fy_px, a.cy_px - b.cy_px)) <= 0.01;
}

void set_view(Rig& rig, const Projection& first, const Projection& second, Notes& notes) {
  const Camera &a = first.ideal, &b = second.ideal;
  RectifiedView view;
  view.left_rotation = first.rotation;
  view.right_rotation = second.rotation;
  view.geometry = geometry_of(a, b, rig.width, rig.height);
  const cv::Matx33d to_right = matrix_of(view.right_rotation).t();
  set_pose(rig,
           {to_right * matrix_of(view.left_rotation), to_right * (second.offset - first.offset)});
  if (std::fabs(view.left_rotation[1]) > std::fabs(view.left_rotation[0])) {
    std::swap(view.geometry.width, view.geometry.height);
  }
  // stereoRectify goes astray where the lens model does not reach the image's corners.
  const double zoom = std::min(a.fx_px / rig.left.fx_px, a.fy_px / rig.left.fy_px);
  if (!(zoom > 0.05 && zoom < 20)) {
    notes.push_back("its rectification is unusable, with a focal length of " +
                    text::rounded(a.fx_px) + " px, and was made afresh");
  } else if (!share_rows(first, second)) {
    notes.emplace_back("its projections do not share their rows, so they were made afresh");
  } else {
    rig.view = view;
  }
}

}  // namespace calibration
}  // namespace cstereo
