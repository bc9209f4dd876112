#include <random>

#include "tests/calibration/sample_files.h"

namespace cstereo {
namespace test {
namespace {

using Texts = std::vector<std::string>;

const char kMiddlebury[] =
    "cam0=[1000 0 300; 0 1000 240; 0 0 1]\ncam1=[1000 0 330; 0 1000 240; 0 0 1]\n"
    "doffs=30\nbaseline=200\nwidth=640\nheight=480\nndisp=70\n";

const char kZed[] =
    "[LEFT_CAM_HD]\nfx=700\nfy=701\ncx=650\ncy=360\nk1=-0.17\nk2=0.02\n\n"
    "[RIGHT_CAM_HD]\nfx=702\nfy=703\ncx=630\ncy=370\nk1=-0.16\nk2=0.03\n\n"
    "[LEFT_CAM_FHD]\nfx=1400\nfy=1402\ncx=980\ncy=540\n\n"
    "[RIGHT_CAM_FHD]\nfx=1404\nfy=1406\ncx=940\ncy=560\n\n"
    "[STEREO]\nBaseLine = 120 ; "
    "mm\nTY=\"0.5\"\nTZ_HD=-0.25\nRX_HD=0.01\nCV_HD=-0.02\nRZ_HD=0.005\n";

// The files' names say nothing of their format.
Calibration load(const Texts& texts, const CalibrationHints& hints = {}) {
  const TempFolder folder;
  Texts paths;
  for (const std::string& text : texts) {
    paths.push_back(folder.write("file" + std::to_string(paths.size()), text));
  }
  return Calibration(paths, hints);
}

Rig rig_of(const Texts& texts, const CalibrationHints& hints = {}) {
  return load(texts, hints).rig_for(640, 480);
}

std::string error_loading(const Texts& texts, const CalibrationHints& hints = {}) {
  return error_of([&] { rig_of(texts, hints); });
}

std::string notes_of(const Texts& texts) {
  const Calibration calibration = load(texts);
  std::string all;
  for (const std::string& note : calibration.notes()) all += note + "\n";
  return all;
}

Texts opencv_pair(const Rig& rig, double units_per_metre = 1, const char* extension = ".yml") {
  return {opencv_text(opencv_intrinsics(rig), extension),
          opencv_text(opencv_extrinsics(rig, units_per_metre), extension)};
}

Texts ros_pair(const Rig& rig) {
  return {ros_text(rig, false), ros_text(rig, true)};
}

std::string kalibr_chain(const Rig& rig, const char* pose_key = "T_cn_cnm1") {
  return kalibr_text(rig, 0, pose_key) + kalibr_text(rig, 1, pose_key);
}

std::vector<Texts> every_format() {
  const Rig rig = sample_rig();
  return {{to_yaml(rig)},      opencv_pair(rig),
          ros_pair(rig),       opencv_pair(rig, 1, ".xml"),
          {kalibr_chain(rig)}, {euroc_text(rig, false), euroc_text(rig, true)},
          {kitti_text(rig, 0)}};
}

void expect_the_files_view(const Rig& rig) {
  const RectifiedGeometry g = rectify(rig).geometry();
  EXPECT_EQ(cv::Vec4d(g.focal_px, g.left_cx_px, g.right_cx_px, g.cy_px),
            cv::Vec4d(450, 310, 325, 230));
  EXPECT_NEAR(g.depth_m(30), 450 * std::sqrt(0.010005) / (30 + 15), 1e-9);
}

TEST(Formats, AllGiveTheSameRigHoweverTheyAreSaved) {
  for (Texts texts : every_format()) {
    SCOPED_TRACE(texts[0]);
    expect_same_rig(rig_of(texts), sample_rig());
    std::swap(texts.front(), texts.back());
    for (std::string& text : texts) {
      if (text[0] != '<') text.insert(0, "%YAML:1.0\n# My rig: cam0=[left]\n\n");
      text = "\xef\xbb\xbf" + with(text, "\n", "  \r\n");
    }
    expect_same_rig(rig_of(texts), sample_rig());
    EXPECT_FALSE(contains(notes_of(texts), "swapped"));
  }
}

TEST(Formats, DamagedFilesGiveARigOrOneLine) {
  std::mt19937 random(5);
  std::vector<Texts> samples = every_format();
  samples.push_back({kMiddlebury});
  samples.push_back({kZed});
  const std::string junk = "\n :-[]{}<>/&*!#=,.0e9";
  int refused = 0;
  for (int round = 0; round < 900; ++round) {
    Texts texts = samples[round % samples.size()];
    std::string& text = texts[random() % texts.size()];
    const std::size_t at = random() % text.size();
    text.replace(at, round % 5 == 0 ? text.size() : random() % 4, 1, junk[random() % junk.size()]);
    const std::string error = error_of([&] { load(texts); });
    if (error == "no error") continue;
    ++refused;
    EXPECT_TRUE(contains(error, "/file"));
    EXPECT_FALSE(contains(error, "\n"));
  }
  EXPECT_GT(refused, 300);
}

TEST(Formats, NamesFilesThatDoNotMakeARig) {
  const Rig rig = sample_rig();
  EXPECT_TRUE(contains(error_loading({"name: not a rig\n"}), "none of the calibration formats"));
  EXPECT_TRUE(contains(error_loading({ros_text(rig, false)}), "give the other's too"));
  EXPECT_TRUE(contains(error_loading({euroc_text(rig, false)}), "both cameras"));
  EXPECT_TRUE(contains(error_loading({opencv_pair(rig)[0]}), "lacks the pose"));
  EXPECT_TRUE(contains(error_loading({opencv_pair(rig)[1]}), "lacks the left camera's matrix"));
  EXPECT_TRUE(contains(error_loading({kZed, kZed}), "give one"));
  EXPECT_TRUE(contains(error_loading({kZed, ros_text(rig, true)}), "not two halves"));
}

TEST(Formats, ErrorsNameTheLineAndAGapInAListShiftsNothing) {
  const auto error_in = [](const std::string& distortion) {
    return error_loading({"K1: [500, 500, 320, 240]\n\nD1: " + distortion});
  };
  EXPECT_TRUE(contains(error_in("\n  - 1\n  - x\n"), "line 3: D1 holds 'x'"));
  for (const char* list : {"[1, null, 2, 0, 0]", "[1, , 2, 0, 0]", "\n- 1\n-\n- 2\n- 0\n- 0"}) {
    EXPECT_TRUE(contains(error_in(list), "line 3: D1 holds 'null'"));
  }
}

TEST(Formats, NamesTheKindsThatAreNotRead) {
  EXPECT_TRUE(contains(error_loading({"\x80\x04\x95"}), "is a Python pickle"));
  for (const char* extension : {".yml?base64", ".xml?base64", ".json?base64"}) {
    const Texts texts = opencv_pair(sample_rig(), 1, extension);
    EXPECT_TRUE(contains(error_loading(texts), "M1 is in base64")) << texts[0];
  }
}

TEST(OurFormat, RoundTripsThroughOursAndRoss) {
  for (const Lens lens : {Lens::RadialTangential, Lens::Rational, Lens::Equidistant}) {
    const Rig rig = rig_of(ros_pair(sample_rig(lens)));
    expect_same_rig(rig, sample_rig(lens));
    const std::array<std::string, 2> ros = to_ros_yaml(rig);
    for (const Texts& texts : {Texts{to_yaml(rig)}, Texts{ros[1], ros[0]}}) {
      expect_same_rig(rig_of(texts), rig);
      expect_the_files_view(rig_of(texts));
    }
  }
}

TEST(OurFormat, TheManualsExampleMeansWhatItSays) {
  const std::string manual = contents_of(source_path("docs/calibration.md"));
  const std::size_t start = manual.find("cstereo_rig: 1");
  const std::string text = manual.substr(start, manual.find("```", start) - start);
  EXPECT_EQ(rig_of({text}).left.distortion[0], -0.28);
  EXPECT_EQ(rig_of({text}).translation_m[0], -0.12);
  EXPECT_DOUBLE_EQ(rig_of({with(text, "unit: m", "unit: cm")}).translation_m[0], -0.0012);
  EXPECT_TRUE(contains(error_loading({with(text, "rig: 1", "rig: 3")}), "reads versions 1 to 2"));
  EXPECT_TRUE(contains(error_loading({with(text, "520", "2.8")}), "not in this image's pixels"));
  EXPECT_TRUE(contains(error_loading({with(text, "length_unit", "#")}), "no length_unit"));
  EXPECT_TRUE(
      contains(error_loading({with(text, "\nrotation", "\nrotaton")}), "rotaton is not a key"));
}

TEST(OpenCv, ReadsTheUsualSpellingsInEveryEncoding) {
  const Rig rig = sample_rig(Lens::Rational);
  const std::vector<Texts> spellings = {
      {"K1", "D1", "K2", "D2", "R", "T"},
      {"cameraMatrix0", "distCoeffs0", "cameraMatrix1", "distCoeffs1", "rot", "trans"},
      {"cameraMatrixL", "distCoeffsL", "cameraMatrixR", "distCoeffsR", "rvec", "tvec"},
      {"left_camera_matrix", "left_distortion", "right_camera_matrix", "right_distortion",
       "rotation_matrix", "translation_vector"}};
  for (const Texts& names : spellings) {
    Fields fields = opencv_intrinsics(rig);
    for (const auto& field : opencv_extrinsics(rig)) fields.push_back(field);
    if (names[4] == "rvec") fields[4].second = cv::Mat(cv::Vec3d(0.01, -0.02, 0.005));
    for (int i = 0; i < 6; ++i) fields[i].first = names[i];
    fields.emplace_back("imageSize", cv::Mat(cv::Vec2d(640, 480)));
    for (const char* extension : {".yml", ".xml", ".json"}) {
      SCOPED_TRACE(names[0] + extension);
      expect_same_rig(load({opencv_text(fields, extension)}).rigs()[0], rig);
    }
  }
}

TEST(OpenCv, ErrorsInXmlNameTheLine) {
  const auto error_in = [](const std::string& elements) {
    return error_loading({"<?xml version=\"1.0\"?>\n<opencv_storage>\n" + elements});
  };
  const std::string end = "</opencv_storage>", matrix = "<M1><_>1</_>\n<_>x</_></M1>\n";
  EXPECT_TRUE(
      contains(error_in("<by>Jos\xe9</by><D1>0</D1>" + matrix + end), "line 3: M1 holds 'x'"));
  EXPECT_TRUE(contains(error_in("<M1>1 1</M1>\n<M1>2 2</M1>" + end), "line 3: M1 is given twice"));
  EXPECT_TRUE(contains(error_in("<M1></D1>" + end), "not valid XML: Error on line 3"));
  EXPECT_TRUE(contains(error_in(matrix), "not valid XML"));
  EXPECT_TRUE(contains(error_loading({"<launch></launch>"}), "not OpenCV's"));
}

TEST(OpenCv, KeepsItsViewUnlessThatIsAnotherRigs) {
  Rig rig = sample_rig();
  const std::string view = opencv_text(opencv_view(rig));
  expect_same_rig(rig_of({opencv_pair(rig)[0], view}), rig);
  expect_the_files_view(rig_of({opencv_pair(rig)[0], opencv_pair(rig)[1] + view}));
  rig.rotation = kNoRotation;
  EXPECT_TRUE(contains(notes_of({opencv_pair(rig)[0], opencv_pair(rig)[1] + view}), "afresh"));
}

TEST(OpenCv, NeverTakesAFisheyeOrAnUnknownLensForAPinhole) {
  const Rig rig = sample_rig(Lens::Equidistant);
  const Texts texts = opencv_pair(rig);
  EXPECT_TRUE(contains(error_loading(texts), "hints.model"));
  CalibrationHints hints;
  hints.model = CalibrationHints::Model::Fisheye;
  expect_same_rig(rig_of(texts, hints), rig);
  for (const char* yes : {"1", "1.", "True", "yes"}) {
    expect_same_rig(rig_of({texts[0] + "fisheye_model: " + yes, texts[1]}), rig);
  }
  EXPECT_TRUE(contains(error_loading({texts[0] + "fisheye: maybe", texts[1]}), "true or false"));
  EXPECT_THROW(load({kZed}, hints), OptionError);

  Fields fields = opencv_intrinsics(sample_rig());
  fields[1].second = fields[1].second.rowRange(0, 4);
  EXPECT_TRUE(contains(notes_of({opencv_text(fields), texts[1]}), "taken as a pinhole's"));
  fields[1].second = cv::Mat(14, 1, CV_64F, 0.01);
  EXPECT_EQ(rig_of({opencv_text(fields), texts[1]}).left.prism_and_tilt[5], 0.01);
  fields[0].second = cv::Mat(fields[0].second.t());
  EXPECT_TRUE(contains(error_loading({opencv_text(fields), texts[1]}), "row by row"));
}

TEST(Ros, ReadsEchoedMessagesAndNamesWhatItCannotUse) {
  const Texts pair = ros_pair(sample_rig());
  Texts echoed;
  for (std::string text : pair) {
    text = with(with(text, "image_", ""), "camera_matrix", "k");
    text = with(with(text, "distortion_coefficients", "d"), "rectification_matrix", "r");
    echoed.push_back(with(text, "projection_matrix", "p") + "---\n");
  }
  expect_same_rig(rig_of(echoed), sample_rig());
  EXPECT_TRUE(contains(error_loading({pair[0], pair[0]}), "no baseline"));
  EXPECT_TRUE(contains(error_loading({pair[0], with(pair[1], "h: 640", "h: 320")}), "one size"));
  EXPECT_TRUE(contains(error_loading({pair[0], with(pair[1], "plumb_bob", "fov")}),
                       "line 8: distortion_model is 'fov'"));
  EXPECT_TRUE(contains(error_loading({pair[0] + "roi: {width: 9, height: 9}", pair[1]}),
                       "roi of another size"));
}

TEST(Ros, NeverTakesAMislabelledFisheyeForAPinhole) {
  Rig rig = sample_rig(Lens::Equidistant);
  rig.left.distortion[2] = 0.04;
  Texts pair = ros_pair(rig);
  for (std::string& text : pair) text = with(text, "equidistant", "plumb_bob");
  EXPECT_TRUE(contains(error_loading(pair), "hints.model"));
  CalibrationHints hints;
  hints.model = CalibrationHints::Model::Fisheye;
  expect_same_rig(rig_of(pair, hints), rig);
}

TEST(Slam, ReadsFisheyesAndNamesWhatItCannotUse) {
  const std::string orb =
      "Camera.type: KannalaBrandt8\nCamera.fx: 220\nCamera.fy: 221\nCamera.cx: 322\nCamera.cy: "
      "236\n"
      "Camera.k1: 0.1\nCamera.k2: 0.2\nCamera.k3: 0.3\nCamera.k4: 0.4\nCamera.bf: 22\n";
  const std::string second =
      with(orb, "Camera.", "Camera2.") + "Tlr: [1, 0, 0, 0.1, 0, 1, 0, 0, 0, 0, 1, 0]\n";
  Rig truth = sample_rig();
  truth.left = truth.right = {220, 221, 322, 236, Lens::Equidistant, {{0.1, 0.2, 0.3, 0.4}}};
  truth.rotation = kNoRotation;
  truth.translation_m = {{-0.1, 0, 0}};
  expect_same_rig(rig_of({orb + second}), truth);
  EXPECT_TRUE(contains(error_loading({orb}), "no pose of a second"));

  const TempFolder folder;
  const std::string vins = folder.write("vins.yaml",
                                        "cam0_calib: cam.yaml\ncam1_calib: cam.yaml\nbody_T_cam0: "
                                        "[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0]\n"
                                        "body_T_cam1: [1, 0, 0, 0.1, 0, 1, 0, 0, 0, 0, 1, 0]\n");
  EXPECT_TRUE(contains(error_of([&] { Calibration({vins}); }), "cam.yaml, which is missing"));
  folder.write("cam.yaml", "model_type: MEI\n");
  EXPECT_TRUE(contains(error_of([&] { Calibration({vins}); }), "model_type is 'MEI'"));
  folder.write(
      "cam.yaml",
      "model_type: KANNALA_BRANDT\nimage_width: 640\nimage_height: 480\nprojection_parameters:\n"
      "  {k2: 0.1, k3: 0.2, k4: 0.3, k5: 0.4, mu: 220, mv: 221, u0: 322, v0: 236}\n");
  expect_same_rig(Calibration({vins}).rigs()[0], truth);
  EXPECT_EQ(Calibration({vins}).paths().back(), folder / "cam.yaml");
}

TEST(Kalibr, PlacesCamerasByChainOrImuAndPicksAmongMany) {
  const Rig rig = sample_rig(Lens::Equidistant);
  for (const char* key : {"T_cn_cnm1", "T_cam_imu", "T_imu_cam"}) {
    expect_same_rig(rig_of({kalibr_chain(rig, key)}), rig);
  }
  const std::string three = kalibr_chain(rig) + kalibr_text(rig, 2, "T_cn_cnm1");
  EXPECT_TRUE(contains(notes_of({three}), "using cam0 and cam1"));
  CalibrationHints hints;
  hints.right_camera = 2;
  EXPECT_NEAR(rig_of({three}, hints).translation_m[0], -0.2, 1e-4);
  EXPECT_TRUE(contains(error_loading({kalibr_chain(rig)}, hints), "no cam2"));
  EXPECT_TRUE(contains(error_loading({with(three, "pinhole", "omni")}), "is 'omni'"));
}

TEST(Kitti, ServesRawAndRectifiedImagesOfEitherPair) {
  Rig grey = sample_rig();
  grey.translation_m[0] = -0.5;
  const Texts raw = {"calib_time: 09-Jan-2012 13:57:47\n" + kitti_text(grey, 0) +
                     kitti_text(sample_rig(), 2)};
  expect_same_rig(rig_of(raw), sample_rig());
  EXPECT_EQ(rectify(rig_of(raw)).maps->left.width(), 600);
  expect_the_files_view(rig_of(raw));
  expect_the_files_view(load(raw).rig_for(600, 400));
  EXPECT_EQ(rectify(load(raw).rig_for(600, 400)).maps, nullptr);
  CalibrationHints hints;
  hints.right_camera = 1;
  expect_same_rig(rig_of(raw, hints), grey);

  const Texts benchmark = {
      "P0: 7e+02 0 320 0 0 700 240 0 0 0 1 0\nP1: 700 0 320 -378 0 700 240 0 0 0 1 0\n"
      "P2: 700 0 320 42 0 700 240 0.2 0 0 1 0\nP3: 700 0 320 -329 0 700 240 2 0 0 1 0\n"
      "R0_rect: 1 0 0 0 1 0 0 0 1\nTr_velo_to_cam: 0 -1 0 0 0 0 -1 0 1 0 0 0\n"};
  EXPECT_EQ(rectify(rig_of(benchmark)).maps, nullptr);
  EXPECT_NEAR(rig_of(benchmark).translation_m[0], -0.53, 1e-12);
  EXPECT_NEAR(rig_of(benchmark, hints).translation_m[0], -0.54, 1e-12);
}

TEST(Middlebury, DepthFollowsItsFormula) {
  const Rectification made = rectify(rig_of({kMiddlebury}));
  EXPECT_EQ(made.maps, nullptr);
  EXPECT_DOUBLE_EQ(made.geometry().depth_m(20), 0.2 * 1000 / (20 + 30));
  EXPECT_EQ(notes_of({kMiddlebury}), "");
  EXPECT_TRUE(contains(notes_of({with(kMiddlebury, "doffs=30", "doffs=0")}), "using doffs"));
  EXPECT_TRUE(contains(error_loading({kMiddlebury + std::string("baseline=1\n")}), "line 4"));
  EXPECT_TRUE(contains(error_loading({with(kMiddlebury, "=200", "=200,5")}), "'200,5'"));
}

TEST(Zed, PicksTheModeAndTheFullestLensModel) {
  Rig truth = sample_rig();
  truth.width = 1280;
  truth.height = 720;
  truth.left = {700, 701, 650, 360, Lens::RadialTangential, {{-0.17, 0.02}}};
  truth.right = {702, 703, 630, 370, Lens::RadialTangential, {{-0.16, 0.03}}};
  truth.translation_m = {{-0.12, 0.0005, -0.00025}};
  expect_same_rig(load({kZed}).rig_for(1280, 720), truth);
  EXPECT_EQ(load({kZed}).rig_for(1920, 1080).right.fx_px, 1404);
  EXPECT_TRUE(contains(error_of([] { load({kZed}).rig_for(640, 360); }), "resized from"));
  CalibrationHints hints;
  hints.width = 1280;
  hints.height = 720;
  EXPECT_EQ(load({kZed}, hints).rig_for(640, 360).left.fx_px, 350);

  const std::string newer = std::string(kZed) +
                            "[LEFT_DISTO]\nk1=1\nk2=2\nk3=3\nk4=4\nk5=5\nk6=6\np1=0.1\np2=0.2\n"
                            "[RIGHT_DISTO]\nk1=0.1\nk2=0.2\nk3=0.3\nk4=0.4\n";
  truth.left = {700, 701, 650, 360, Lens::Rational, {{1, 2, 0.1, 0.2, 3, 4, 5, 6}}};
  truth.right = {702, 703, 630, 370, Lens::Equidistant, {{0.1, 0.2, 0.3, 0.4}}};
  expect_same_rig(load({newer}).rig_for(1280, 720), truth);
}

TEST(Doubts, UnitsAreSettledOrLeftOpen) {
  const Rig rig = sample_rig();
  expect_same_rig(rig_of(opencv_pair(rig, 1000)), rig);
  EXPECT_TRUE(contains(notes_of(opencv_pair(rig, 1000)), "taken as millimetres"));

  const Texts centimetres = opencv_pair(rig, 100);
  EXPECT_TRUE(contains(notes_of(centimetres), "no depth until"));
  EXPECT_EQ(rectify(rig_of(centimetres)).geometry().baseline_m, 0);
  EXPECT_TRUE(contains(error_of([&] { to_yaml(rig_of(centimetres)); }), "unit is unknown"));
  CalibrationHints unit, baseline;
  unit.metres_per_unit = 0.01;
  baseline.baseline_m = std::sqrt(0.010005);
  expect_same_rig(rig_of(centimetres, unit), rig);
  expect_same_rig(rig_of(centimetres, baseline), rig);

  Rig in_millimetres = rig;
  for (double& length : in_millimetres.translation_m) length *= 1000;
  expect_same_rig(rig_of(ros_pair(in_millimetres)), rig);
  EXPECT_TRUE(contains(notes_of(ros_pair(in_millimetres)), "taken as millimetres"));
  EXPECT_EQ(rig_of({with(kMiddlebury, "=200", "=0.2")}).translation_m[0], -0.2);
}

TEST(Doubts, AnotherResolutionIsScaledOrNamed) {
  const Calibration sized = load(ros_pair(sample_rig()));
  Notes notes;
  const Rig half = sized.rig_for(320, 240, &notes);
  EXPECT_EQ(cv::Vec2d(half.left.fx_px, half.left.cx_px), cv::Vec2d(250, 160.75));
  EXPECT_NEAR(rectify(half).geometry().depth_m(15), rectify(sized.rigs()[0]).geometry().depth_m(30),
              1e-9);
  EXPECT_EQ(rectify(half).maps->left.width(), 320);
  EXPECT_TRUE(contains(notes.at(0), "scaled to 320x240"));
  EXPECT_TRUE(contains(error_of([&] { sized.rig_for(1280, 720); }), "made for 640x480"));

  const Texts unsized = opencv_pair(sample_rig());
  load(unsized).rig_for(640, 480, &notes);
  EXPECT_TRUE(contains(notes.at(1), "taken as 640x480"));
  for (const int scale : {2, 5, 8}) {
    EXPECT_TRUE(contains(error_of([&] { load(unsized).rig_for(160 * scale, 120 * scale); }),
                         "about 637x479"));
  }
  CalibrationHints hints;
  hints.width = 640;
  hints.height = 480;
  EXPECT_EQ(load(unsized, hints).rig_for(1280, 960).left.fx_px, 1000);
}

TEST(Doubts, SwappedCamerasAreExchangedAndVerticalOnesTurned) {
  CalibrationHints backwards;
  backwards.left_camera = 1;
  const Calibration calibration = load({kalibr_chain(sample_rig())}, backwards);
  expect_same_rig(calibration.rigs()[0], sample_rig());
  EXPECT_TRUE(contains(calibration.notes().at(0), "swapped"));

  Rig vertical = sample_rig();
  vertical.translation_m = {{0.001, -0.1, 0}};
  EXPECT_TRUE(contains(notes_of(opencv_pair(vertical)), "vertical"));
}

}  // namespace
}  // namespace test
}  // namespace cstereo
