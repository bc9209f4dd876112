// Files of people's own making, and a rig with no file.
#include <opencv2/core/core.hpp>

#include "lib/base/strings.h"
#include "tests/calibration/sample_files.h"

namespace cstereo {
namespace test {
namespace {

// The text of a file, with the sample rig's parts in place of $K1, $D1, $K2, $D2, $R and $T, and of
// the inverse pose's, $r and $t. $M is T in millimetres.
std::string filled(std::string text) {
  const Rig rig = sample_rig();
  const cv::Matx33d r = rotation_matrix(rig.rotation);
  const cv::Vec3d t(rig.translation_m.data());
  const Fields parts = {{"$K1", camera_matrix(rig.left)},
                        {"$D1", distortion_of(rig.left)},
                        {"$K2", camera_matrix(rig.right)},
                        {"$D2", distortion_of(rig.right)},
                        {"$R", cv::Mat(r)},
                        {"$T", cv::Mat(t)},
                        {"$M", cv::Mat(t * 1000)},
                        {"$r", cv::Mat(r.t())},
                        {"$t", cv::Mat(-(r.t() * t))}};
  for (const auto& part : parts) {
    if (contains(text, part.first))
      text = with(text, part.first, "[" + numbers_text(part.second) + "]");
  }
  return text;
}

Calibration load(const std::string& text, const std::string& keys = "") {
  const TempFolder folder;
  CalibrationHints hints;
  hints.keys = keys;
  return Calibration({folder.write("file", filled(text))}, hints);
}

void expect_the_rig(const std::string& text, const std::string& keys = "") {
  SCOPED_TRACE(text.substr(0, 200));
  expect_same_rig(load(text, keys).rig_for(640, 480), sample_rig());
}

std::string error_loading(const std::string& text, const std::string& keys = "") {
  return error_of([&] { load(text, keys); });
}

std::string cameras_and(const std::string& rest) {
  return "K1: $K1\nD1: $D1\nK2: $K2\nD2: $D2\n" + rest;
}

TEST(NamedArrays, AreFoundHoweverTheyAreNested) {
  expect_the_rig(
      "calib: {left_eye: {lens: {mtx: $K1, dist: $D1}}, right_eye: {lens: {mtx: $K2, dist: $D2}}, "
      "stereo: {R: $R, T: $T}}");
  expect_the_rig("cameras: [{K: $K1, D: $D1}, {K: $K2, D: $D2, R: $R, t: $T}]");
  expect_the_rig(
      "a: {intrinsics: {left: $K1, right: $K2}, distortion: {left: $D1, right: $D2}}\nR_matrix: "
      "$R\nT_vector: $T");
  expect_the_rig(cameras_and(
      "R: $R\nT: {x: -0.1, y: 0.002, z: -0.001}\nboard: {width: 9, height: 6, T: [1, 2, 3]}"));
  expect_the_rig("K1 = $K1\nD1 = $D1\nK2 = $K2\nD2 = $D2\nR = $R\nT = $T");
}

TEST(NamedArrays, APosePointsTheWayThatItsNameSays) {
  expect_the_rig(cameras_and("R_left_to_right: $R\nT_left_to_right: $T"));
  expect_the_rig(cameras_and("right_to_left: {R: $r, T: $t}"));
  expect_the_rig(cameras_and("R_lr: $R\nT_lr: $T"));
  for (const std::string& doubtful :
       {cameras_and("R_lr: $r\nT_lr: $t"), cameras_and("cam2: {R: $r, T: $t}")}) {
    EXPECT_TRUE(contains(error_loading(doubtful), "(pose=inverse)"));
    expect_the_rig(doubtful, "pose=inverse");
    EXPECT_TRUE(contains(text::join(load(doubtful, "pose=direct").notes(), " "), "swapped"));
  }
}

TEST(NamedArrays, TheUnitMayBeStatedInSeveralWays) {
  const auto baseline_m = [](const std::string& rest) {
    return -load(cameras_and("R: $R\n" + rest)).rigs()[0].translation_m[0];
  };
  EXPECT_DOUBLE_EQ(baseline_m("T_cm: [-6, 0, 0]"), 0.06);
  EXPECT_DOUBLE_EQ(baseline_m("T: [-6, 0, 0]\nunits: inches"), 0.1524);
  EXPECT_DOUBLE_EQ(baseline_m("T: [-6, 0, 0]\nbaseline_mm: 60.1"), 0.06);
  EXPECT_FALSE(load(cameras_and("R: $R\nT: [-6, 0, 0]\nbaseline_mm: 150")).rigs()[0].metric);
}

TEST(NamedArrays, WhatIsUnknownOrDoubledIsListedAndSettledByKeys) {
  const std::string odd = "a: $K1\nb: $D1\nc: $K2\ne: $D2\nturn: $R\nshift: $M\nwh: [640, 480]";
  EXPECT_TRUE(contains(error_loading(odd), "hints.keys. Its keys are a, b, c, e, shift, turn, wh"));
  const std::string keys = "K1=a,D1=b,K2=c,D2=e,R=turn,T=shift,size=wh";
  expect_same_rig(load(odd, keys).rigs()[0], sample_rig());
  EXPECT_EQ(load(odd, with(keys, "D1=b", "D1=0")).rigs()[0].left.distortion[0], 0);
  EXPECT_TRUE(contains(error_loading(odd, "K1=z"), "has no 'z'; its keys are a, b"));
  EXPECT_THROW(load(odd, "Q=a"), OptionError);

  const std::string twice = cameras_and("old: {R: $r, T: $t}\nlatest: {R: $R, T: $T}");
  EXPECT_TRUE(contains(error_loading(twice), "given twice"));
  EXPECT_TRUE(contains(error_loading(twice), "hints.keys"));
  expect_the_rig(twice, "R=latest.R,T=latest.T");
  EXPECT_TRUE(contains(error_loading("K1: $K1\nK2: $K2\nbend: $D1\nR: $R\nT: $T"), "D1=KEY"));
  EXPECT_TRUE(contains(error_loading("camera_matrix: $K1\ndist: $D1"), "holds one camera"));
}

TEST(NamedArrays, RemapTablesAndGzipAreNoHindrance) {
  const TempFolder folder;
  for (const char* name : {"a.yml", "a.xml", "a.json", "a.yml.gz"}) {
    cv::FileStorage storage(folder / name, cv::FileStorage::WRITE);
    storage << "map1" << cv::Mat(300, 400, CV_32F, cv::Scalar(-123.456));
    for (const Fields& part : {opencv_intrinsics(sample_rig()), opencv_extrinsics(sample_rig())}) {
      for (const auto& field : part) storage << field.first << field.second;
    }
    storage.release();
    expect_same_rig(Calibration({folder / name}).rig_for(640, 480), sample_rig());
  }
  EXPECT_GT(contents_of(folder / "a.yml").size(), 1U << 20);
}

TEST(NamedArrays, OneCameraAndABaselineAreARectifiedRig) {
  const Rectification made =
      rectify(load("fx: 500\nfy: 500\ncx: 320\ncy: 240\nbaseline_mm: 20").rig_for(640, 480));
  EXPECT_EQ(made.maps, nullptr);
  EXPECT_DOUBLE_EQ(made.geometry().depth_m(5), 2);
  EXPECT_TRUE(contains(error_loading(cameras_and("baseline: 0.1")), "lacks the pose"));
}

TEST(OwnFiles, UnlabelledProjectionsAreKittis) {
  const std::string rest = " 0 7.07e+02 183 0 0 0 1 0\n";
  const Rig rig = load("707 0 601 0" + rest + "707 0 601 -3.535e+02" + rest).rig_for(1226, 370);
  EXPECT_DOUBLE_EQ(rectify(rig).geometry().depth_m(35.35), 10);
}

TEST(NoFile, AFocalLengthAndABaselineGiveDepth) {
  CalibrationHints hints;
  hints.focal_px = 500;
  EXPECT_THROW(Calibration({}, hints), OptionError);
  hints.baseline_m = 0.1;
  EXPECT_THROW(Calibration({"rig.yaml"}, hints), OptionError);
  const Rectification made = rectify(Calibration({}, hints).rig_for(640, 480));
  EXPECT_EQ(made.maps, nullptr);
  EXPECT_DOUBLE_EQ(made.geometry().depth_m(25), 2);
  EXPECT_EQ(made.geometry().left_cx_px, 319.5);
  hints.width = 1280;
  hints.height = 960;
  EXPECT_EQ(Calibration({}, hints).rig_for(640, 480).left.fx_px, 250);
}

}  // namespace
}  // namespace test
}  // namespace cstereo
