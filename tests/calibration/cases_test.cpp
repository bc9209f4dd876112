// A made-up rig in each kind of file that people have. cases/expected.json has the right answers,
// with points and their raw pixels, which catch a transposed rotation or an inverted pose.
#include "cstereo/health.h"
#include "cstereo/opencv.h"
#include "lib/io/text.h"
#include "lib/rig/lens.h"
#include "tests/calibration/sample_files.h"

namespace cstereo {
namespace test {
namespace {

using Strings = std::vector<std::string>;
using Numbers = std::vector<double>;

std::string path_of(const std::string& name) {
  return source_path("tests/calibration/cases/" + name);
}

YAML::Node expected(const std::string& name) {
  static const YAML::Node kAll = YAML::LoadFile(path_of("expected.json"));
  return kAll[name];
}

Strings files_of(const std::string& name) {
  Strings paths = expected(name)["files"].as<Strings>();
  for (std::string& path : paths) path = path_of(path);
  return paths;
}

std::string notes_of(const Calibration& calibration) {
  return text::join(calibration.notes(), "\n");
}

// The raw pixels are right, and rectifying puts them on one row, at the disparity of their depth.
void expect_point(const Rig& rig, const YAML::Node& point) {
  const cv::Vec3d in_left(point["xyz_m"].as<Numbers>().data());
  const cv::Vec3d in_right =
      rotation_matrix(rig.rotation) * in_left + cv::Vec3d(rig.translation_m.data());
  const RectifiedView view = rectify(rig).view;
  const RectifiedGeometry& ideal = view.geometry;
  cv::Vec3d turned[2];
  for (const bool right : {false, true}) {
    const cv::Vec3d& p = right ? in_right : in_left;
    const geometry::Point pixel =
        geometry::project(right ? rig.right : rig.left, {{p[0], p[1], p[2]}});
    const Numbers truth = point[right ? "right_px" : "left_px"].as<Numbers>();
    EXPECT_LT(std::hypot(pixel.x - truth[0], pixel.y - truth[1]), 0.01);
    turned[right] = rotation_matrix(right ? view.right_rotation : view.left_rotation) * p;
  }
  const cv::Vec3d a = turned[0] / turned[0][2], b = turned[1] / turned[1][2];
  EXPECT_NEAR(a[1], b[1], 1e-5);
  EXPECT_NEAR(ideal.depth_m(ideal.focal_px * (a[0] - b[0]) - ideal.disparity_offset_px()),
              turned[0][2], 1e-3);
}

void expect_rig(const Calibration& calibration, const YAML::Node& truth) {
  const cv::Size size(truth["width"].as<int>(), truth["height"].as<int>());
  const Rig rig = calibration.rig_for(size.width, size.height);
  EXPECT_EQ(calibration.rigs().at(0).width,
            truth["note"] && contains(truth["note"].Scalar(), "has no size") ? 0 : size.width);
  EXPECT_NEAR(rig.left.fx_px, truth["fx_left"].as<double>(), 1e-4);
  EXPECT_NEAR(rig.left.cx_px, truth["cx_left"].as<double>(), 1e-4);
  EXPECT_NEAR(rig.left.cy_px, truth["cy_left"].as<double>(), 1e-4);
  EXPECT_NEAR(rig.right.fx_px, truth["fx_right"].as<double>(), 1e-4);
  EXPECT_EQ(to_string(rig.left.lens), truth["model"].Scalar());
  EXPECT_NEAR(rectify(rig).geometry().baseline_m, truth["baseline_m"].as<double>(), 1e-6);
  if (truth["rectified"]) {
    EXPECT_EQ(rectify(rig).maps, nullptr);
  }
  for (const YAML::Node& point : truth["points"]) expect_point(rig, point);
}

struct Case {
  const char* name;
  const char* note;  ///< Words of its notes, or "" if there must be none.
};

void PrintTo(const Case& each, std::ostream* out) {
  *out << each.name;
}

class ReadCase : public ::testing::TestWithParam<Case> {};

TEST_P(ReadCase, GivesTheRigInEitherOrderAndAfterConverting) {
  const YAML::Node truth = expected(GetParam().name);
  CalibrationHints hints;
  if (truth["flags"]) hints.baseline_m = truth["flags"][1].as<double>();
  Strings files = files_of(GetParam().name);
  for (int order = 0; order < 2; ++order, std::swap(files.front(), files.back())) {
    const Calibration calibration(files, hints);
    expect_rig(calibration, truth);
    const std::string note = GetParam().note;
    EXPECT_TRUE(note.empty() ? calibration.notes().empty() : contains(notes_of(calibration), note))
        << notes_of(calibration);
    const Rig rig = calibration.rig_for(truth["width"].as<int>(), truth["height"].as<int>());
    const TempFolder folder;
    const Rig again = Calibration({folder.write("rig.yaml", to_yaml(rig))}).rigs().at(0);
    for (const YAML::Node& point : truth["points"]) expect_point(again, point);
  }
}

const Case kRead[] = {{"circle_grid_pair", "taken as metres"},
                      {"depthai_json", ""},
                      {"matlab_struct", ""},
                      {"npy_folder", "took mtx_left and dist_left for the left camera"},
                      {"npz_camera_matrix_l", "rot and trans for the pose"},
                      {"npz_k1_compressed", "taken as metres"},
                      {"npz_mtx_l", "mtx_r and dist_r for the right one"},
                      {"opencv_p1_nan", "unusable, and was made afresh"},
                      {"opencv_p1_negative", "of -37.5 px, and was made afresh"},
                      {"orbslam2_bf_only", "must be rectified already"},
                      {"orbslam2_left_right", "took LEFT.K"},
                      {"orbslam2_no_space", "took LEFT.K"},
                      {"orbslam3_pinhole", ""},
                      {"orbslam3_rectified", "must be rectified already"},
                      {"own_keys_json", "extrinsics.translation_mm for the pose"},
                      {"own_keys_yaml", "left_to_right.t for the pose"},
                      {"ros_camera_model_fisheye", ""},
                      {"ros_oak_tx_positive_on_left", ""},
                      {"ros_ost_txt", ""},
                      {"ros_roi", ""},
                      {"ros_tarball", ""},
                      {"ros_tx_zero_rectified", ""},
                      {"size_height_first", "taken as [height, width]"},
                      {"vertical_rig", "quarter turn anticlockwise"},
                      {"vins_fusion", ""}};

INSTANTIATE_TEST_SUITE_P(Cases, ReadCase, ::testing::ValuesIn(kRead),
                         [](const ::testing::TestParamInfo<Case>& each) {
                           return each.param.name;
                         });

TEST(Cases, AMatlabObjectIsReadAsItsStructIs) {
  expect_rig(Calibration({path_of("matlab_struct/object.mat")}), expected("matlab_struct"));
}

TEST(Cases, WhatMayGiveWrongDepthIsWarnedOf) {
  const auto notes = [](const char* name) { return notes_of(Calibration(files_of(name))); };
  EXPECT_TRUE(contains(notes("baseline_tenth_of_mm"), "0.1 mm is implausible"));
  EXPECT_TRUE(contains(notes("baseline_tenth_of_mm"), "hints.baseline_m"));
  EXPECT_TRUE(contains(notes("k_of_binned_mode"), "smaller image, of about 639x480"));
  EXPECT_TRUE(contains(notes("k_of_binned_mode"), "hints.width/height"));
  EXPECT_TRUE(contains(notes("k_of_uncropped_mode"), "larger image, of about 1279x961"));

  CalibrationHints hints;
  hints.width = 640;
  hints.height = 480;
  const Calibration restated(files_of("k_of_binned_mode"), hints);
  EXPECT_FALSE(contains(notes_of(restated), "principal points"));
  EXPECT_EQ(restated.rig_for(1280, 960).left.fx_px, 2 * 534.5);
}

TEST(Cases, AnOaksNamesAreBelievedOverTheSignOfTx) {
  Strings files = files_of("ros_oak_tx_negative_on_left");
  for (int order = 0; order < 2; ++order, std::swap(files[0], files[1])) {
    const Calibration calibration(files);
    EXPECT_TRUE(
        contains(notes_of(calibration), "named left on the right; the names were believed"));
    expect_rig(calibration, expected("ros_oak_tx_positive_on_left"));
  }
}

TEST(Cases, AnOaksTiltIsAppliedAndSaved) {
  const Rig rig = Calibration(files_of("depthai_json_tilt")).rigs().at(0);
  ASSERT_NE(rig.left.prism_and_tilt[4], 0);
  const TempFolder folder;
  const std::array<std::string, 2> ros = to_ros_yaml(rig);
  folder.write("ros/left.yaml", ros[0]);
  folder.write("ros/right.yaml", ros[1]);
  for (const std::string& path : {folder.write("rig.yaml", to_yaml(rig)), folder / "ros"}) {
    EXPECT_EQ(Calibration({path}).rigs().at(0).left.prism_and_tilt, rig.left.prism_and_tilt);
  }
}

TEST(Cases, WhatFixesNoRigIsRefused) {
  const auto error = [](const char* name, double baseline_m) {
    CalibrationHints hints;
    hints.baseline_m = baseline_m;
    return error_of([&] { Calibration(files_of(name), hints); });
  };
  EXPECT_TRUE(
      contains(error("ros_tx_zero_rectified", 0), "no baseline; give it with hints.baseline_m"));
  EXPECT_TRUE(contains(error("ros_tx_zero_two_monos", 0), "calibrated apart"));
  EXPECT_TRUE(contains(error("ros_tx_zero_two_monos", 0.1), "calibrated apart"));
  EXPECT_TRUE(contains(error("stereo_map_xml", 0), "holds remap tables but no cameras"));
}

TEST(Cases, ATruncatedBinaryFileIsRefusedQuietlyOrGivesTheSameRig) {
  const TempFolder folder;
  ::testing::internal::CaptureStderr();
  for (const char* name : {"npz_mtx_l", "ros_tarball", "matlab_struct"}) {
    const std::string bytes = contents_of(files_of(name)[0]);
    int refused = 0;
    for (std::size_t size = 1; size < bytes.size(); size += 17) {
      const std::string path = folder.write("file", bytes.substr(0, size));
      const std::string error = error_of([&] { expect_rig(Calibration({path}), expected(name)); });
      refused += error != "no error";
      EXPECT_TRUE(error == "no error" || contains(error, path)) << name;
    }
    EXPECT_GT(refused, 30) << name;
  }
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

TEST(Cases, ABoardOfCirclesIsNotTakenForMisalignedRows) {
  cv::Mat left = read_image(path_of("circle_grid_pair/left.jpg"));
  cv::Mat right = read_image(path_of("circle_grid_pair/right.jpg"));
  const auto grey = [](const cv::Mat& image) {
    return ImageView<const std::uint8_t>(image.data, image.cols, image.rows);
  };
  ASSERT_EQ(left.type(), CV_8UC1);
  for (const int disparities : {288, 320, 512}) {
    Options options;
    options.disparities = disparities;
    const Health health = check_health(grey(left), grey(right), options);
    EXPECT_TRUE(health.warnings.empty()) << disparities;
    EXPECT_NEAR(health.row_offset_px, 0, 0.1);
    EXPECT_NEAR(health.least_disparity, 270, 2);
  }
}

TEST(Layouts, AMatlabWorkspaceMayHoldSingleCamerasToo) {
  const Rig rig = Calibration({path_of("matlab_workspace/workspace.mat")}).rig_for(640, 480);
  expect_same_rig(rig, Calibration({path_of("matlab_struct/object.mat")}).rig_for(640, 480));
  EXPECT_NEAR(rig.left.fx_px, 534.5, 0.005);
}

TEST(Layouts, AFileForEachMatrixAListingAndTwoPrincipalPoints) {
  const std::pair<std::string, double> layouts[] = {{"one_matrix_a_file", 317},
                                                    {"realsense_listing.txt", 321},
                                                    {"two_principal_points.json", 317}};
  for (const auto& layout : layouts) {
    SCOPED_TRACE(layout.first);
    const Rig rig = Calibration({path_of("unread_layouts/" + layout.first)}).rig_for(640, 480);
    EXPECT_EQ(cv::Vec3d(rig.left.fx_px, rig.left.cx_px, rig.right.cx_px),
              cv::Vec3d(500, 321, layout.second));
    EXPECT_NEAR(rectify(rig).geometry().baseline_m, 0.06, 1e-12);
  }
}

TEST(Layouts, AnOaksModesAreBinnedAndThenCropped) {
  const Calibration oak(files_of("depthai_json"));
  const Rig& whole = oak.rigs()[0];
  const Rig half = oak.rig_for(whole.width / 2, whole.height / 2 - 40);
  EXPECT_DOUBLE_EQ(half.left.fx_px, whole.left.fx_px / 2);
  EXPECT_NEAR(half.left.cy_px, (whole.left.cy_px + 0.5) / 2 - 0.5 - 20, 1e-9);
}

}  // namespace
}  // namespace test
}  // namespace cstereo
