// `match` on large recordings: layouts, resuming, shards, and the day when things go wrong.
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <deque>
#include <map>
#include <sstream>

#include "cstereo/opencv.h"
#include "cstereo/recorder.h"
#include "tests/apps/match_fixture.h"

namespace cstereo {
namespace test {
namespace {

using Files = std::map<std::string, std::string>;

Strings with(Strings words, const Strings& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

// Every file under `top`, hidden ones too, by its path from there. The marks that a disk without
// extended attributes needs are left out.
Files files_in(const std::string& top) {
  Files files;
  std::istringstream lines(Process({"find", top, "-type", "f", "-printf", "%P\n"}).wait().out);
  for (std::string name; std::getline(lines, name);) {
    if (!contains(name, ".cstereo-done/")) files[name] = contents_of(support::join(top, name));
  }
  return files;
}

Strings names_in(const std::string& top) {
  Strings names;
  for (const auto& file : files_in(top)) names.push_back(file.first);
  return names;
}

ino_t inode_of(const std::string& path) {
  struct stat status = {};
  EXPECT_EQ(::stat(path.c_str(), &status), 0) << path;
  return status.st_ino;
}

// For 96x40 images with a focal length of 100 px. The grey cameras are `grey_m` apart, and the
// colour ones twice that.
std::string kitti_file(const std::string& key, double grey_m) {
  std::string text;
  for (int camera = 0; camera < 4; ++camera) {
    const double shift = camera % 2 * -100 * grey_m * (camera == 3 ? 2 : 1);
    text += key + std::to_string(camera) + ": 100 0 48 " + std::to_string(shift) +
            " 0 100 20 0 0 0 1 0\n";
  }
  return text;
}

std::string middlebury_file(int baseline_mm, int doffs) {
  return "cam0=[100 0 48; 0 100 20; 0 0 1]\ncam1=[100 0 " + std::to_string(48 + doffs) +
         "; 0 100 20; 0 0 1]\ndoffs=" + std::to_string(doffs) +
         "\nbaseline=" + std::to_string(baseline_mm) + "\nwidth=96\nheight=40\nndisp=96\n";
}

std::string euroc_file(const std::string& x_m, int cy_px) {
  return "T_BS: {cols: 4, rows: 4, data: [1,0,0," + x_m +
         ", 0,1,0,0, 0,0,1,0, 0,0,0,1]}\nresolution: [96, 40]\ncamera_model: pinhole\n"
         "intrinsics: [100, 100, 47.5, " +
         std::to_string(cy_px) +
         "]\ndistortion_model: radial-tangential\ndistortion_coefficients: [0, 0, 0, 0]\n";
}

class Recordings : public Match {
 protected:
  // A still scene whose sensor noise gives the temporal filter something to do. The right image
  // lies `drop` rows lower.
  void write_frame(int number, int seed, int drop = 0) {
    const cv::Mat scene = noise_matrix(200, 90, CV_8UC1) * 0.1;
    const std::string name = std::to_string(number) + ".pgm";
    write_image("l/" + name, scene({10, 8, 160, 72}));
    write_image("r/" + name,
                scene({15, 8 - drop, 160, 72}) + noise_matrix(160, 72, CV_8UC1, seed) * 0.03);
  }

  void write_video(int frames, int drop = 0) {
    for (const char* path : {"l/1.png", "r/1.png"}) ASSERT_EQ(::unlink(path), 0);
    for (int i = 1; i <= frames; ++i) write_frame(i, 10 + i, drop);
  }

  static std::string expect_done(const Strings& words, const std::string& summary) {
    const Outcome outcome = match(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(contains(outcome.err, summary));
    return outcome.err;
  }

  // What one run gives, into a folder of its own.
  Files afresh(const Strings& flags = {}) {
    const std::string out = "fresh" + std::to_string(++fresh_);
    match(with({"l", "r", "-o", out}, flags));
    return files_in(out);
  }

  // Runs a script, with the command as "$@", where `disk` is a file system that only it can see.
  static Outcome on_own_disk(const std::string& mount_options, const std::string& script) {
    const std::string whole = "mkdir -p disk && mount " + mount_options + " none disk && " + script;
    return Process(with({"unshare", "-rm", "sh", "-c", whole, "sh"},
                        cstereo_argv(words_for({"l", "r", "-o", "disk/maps"}))))
        .wait();
  }

 private:
  int fresh_ = 0;
};

TEST_F(Recordings, KittiInEachLayoutHasDepthFromTheRightFileAndCameras) {
  const auto write = [&](const char* at, const char* left, const char* right, const char* name) {
    write_images({std::string("k/") + at + left + name, std::string("k/") + at + right + name}, 5);
  };
  write("2015/training/", "image_2", "image_3", "/000000_10.png");
  write("2015/training/", "image_2", "image_3", "/000000_11.png");
  write("2015/training/", "image_2", "image_3", "/000001_10.png");
  folder.write("k/2015/training/calib_cam_to_cam/000000.txt", kitti_file("P_rect_0", 0.1));
  folder.write("k/2015/training/calib_cam_to_cam/000001.txt", kitti_file("P_rect_0", 0.2));
  write("2012/", "image_0", "image_1", "/000007_10.png");
  folder.write("k/2012/calib/000007.txt", kitti_file("P", 0.3));
  write("colour/", "colored_0", "colored_1", "/000007_10.png");
  folder.write("k/colour/calib/000007.txt", kitti_file("P", 0.35));
  write("sequences/00/", "image_2", "image_3", "/000000.png");
  write("sequences/00/", "image_0", "image_1", "/000000.png");
  folder.write("k/sequences/00/calib.txt", kitti_file("P", 0.25));
  write("day/drive/", "image_02", "image_03", "/data/0000000000.png");
  folder.write("k/day/calib_cam_to_cam.txt", kitti_file("P_rect_0", 0.3));

  const std::string said =
      expect_done({"k", "-o", "maps", "--depth", "depth", "--no-subpixel"}, "matched 7 of 7");
  EXPECT_TRUE(contains(said, "own calibration, first k/2015/training/calib_cam_to_cam/000000.txt"));
  EXPECT_EQ(said.find("no image size"), said.rfind("no image size"));
  const std::map<std::string, int> millimetres = {
      {"2015/training/000000_10.png", 4000}, {"2015/training/000000_11.png", 4000},
      {"2015/training/000001_10.png", 8000}, {"2012/000007_10.png", 6000},
      {"colour/000007_10.png", 7000},        {"sequences/00/000000.png", 10000},
      {"day/drive/0000000000.png", 12000}};
  for (const auto& expected : millimetres) {
    EXPECT_EQ(read_image("depth/" + expected.first).at<std::uint16_t>(20, 48), expected.second)
        << expected.first;
  }

  expect_done({"k/sequences/00/", "-o", "grey", "--depth", "far", "--no-subpixel",
               "--calibration-cameras", "0,1"},
              "(image_0, image_1)");
  EXPECT_EQ(read_image("far/000000.png").at<std::uint16_t>(20, 48), 5000);
  expect_refusal({"k/2012", "-o", "k/2012/disp_noc"}, 2, "or their truth");
  expect_refusal({"k/sequences", "-o", "maps", "--calibration-cameras", "2,4"}, 1, "no k/seq");
}

TEST_F(Recordings, MiddleburyScenesEachHaveTheirOwnCalibrationAndABadOneCostsOnlyItself) {
  for (const std::string scene : {"Art 2", "Piano", "Bad", "Bare"}) {
    write_images({"m/" + scene + "/im0.png", "m/" + scene + "/im1.PNG"}, 5);
  }
  folder.write("m/Art 2/calib.txt", middlebury_file(100, 0));
  folder.write("m/Piano/calib.txt", middlebury_file(200, 3));
  folder.write("m/Piano/im1E.png", "another exposure");
  folder.write("m/Bad/calib.txt", "cam0=[1 2");
  folder.write("m/Half/im0.png", "");
  const Outcome outcome = match({"m", "-o", "maps", "--depth", "depth", "--no-subpixel"});
  EXPECT_EQ(outcome.status, 1);
  for (const char* part : {"m/Half/im0.png: it has no partner", "m/Bad/im0.png: m/Bad/calib.txt",
                           "m/Bare/im0.png: --depth needs"}) {
    EXPECT_TRUE(contains(outcome.err, part));
  }
  EXPECT_EQ(names_in("maps"), (Strings{"Art 2.png", "Piano.png"}));
  EXPECT_EQ(read_image("depth/Art 2.png").at<std::uint16_t>(20, 48), 100 * 100 / 5);
  EXPECT_EQ(read_image("depth/Piano.png").at<std::uint16_t>(20, 48), 100 * 200 / (5 + 3));

  expect_done({"m/Bad/.", "-o", "one", "--no-calibration"}, "found 1 pair in Middlebury's");
  EXPECT_NEAR(centre_of("one/Bad.png"), 5, 0.5);
}

TEST_F(Recordings, EurocIsRectifiedWithItsSensorFilesAndRedoneWhenOneChanges) {
  const cv::Mat scene = noise_matrix(120, 50, CV_8UC1);
  write_image(folder.write("e/mav0/cam0/data/1403715273262142976.png", ""), scene({0, 4, 96, 40}));
  write_image(folder.write("e/mav0/cam1/data/1403715273262142976.png", ""), scene({5, 0, 96, 40}));
  folder.write("e/mav0/cam0/data.csv", "#timestamp [ns],filename\n");
  const std::string left = "e/mav0/cam0/sensor.yaml", right = "e/mav0/cam1/sensor.yaml";
  folder.write(left, euroc_file("0", 18));
  folder.write(right, euroc_file("0.1", 22));
  expect_done({"e", "-o", "maps"}, "own calibration, first " + left);
  EXPECT_NEAR(centre_of("maps/1403715273262142976.png"), 5.5, 0.7);  // The view is zoomed in.
  expect_done({"e/mav0/cam0/data", "e/mav0/cam1/data", "-o", "raw"}, "e/mav0 alone");
  match({"e/mav0/cam0", "e/mav0/cam1", "-o", "by hand", "--calibration", left, "--calibration",
         right});
  EXPECT_EQ(files_in("maps"), files_in("by hand"));

  folder.write(right, euroc_file("0.1", 21));
  expect_done({"e", "-o", "maps"}, "matched 1 of 1");
  ASSERT_EQ(::unlink(right.c_str()), 0);
  const Outcome half = match({"e", "-o", "none"});
  EXPECT_EQ(half.status, 1);
  EXPECT_TRUE(contains(half.err, right + ": No such file"));
}

TEST_F(Recordings, EurocHasItsTimesInMatchAndPlaysInLiveWithItsCalibration) {
  for (const std::string name :
       {"1403715273262142976.png", "1403715273312143104.png", "last.png"}) {
    write_images({"e/mav0/cam0/data/" + name, "e/mav0/cam1/data/" + name}, 5);
  }
  folder.write("e/mav0/cam0/sensor.yaml", euroc_file("0", 20));
  folder.write("e/mav0/cam1/sensor.yaml", euroc_file("0.1", 20));
  expect_refusal({"e", "-o", "maps", "--times", "t.csv"}, 2, "images have no times");
  folder.write("e/mav0/cam0/data.csv",
               "#timestamp [ns],filename\r\n1403715273362142976,last.png\r\n");
  expect_done({"e", "-o", "maps", "--depth", "depth", "--times", "t.csv"}, "matched 3 of 3");
  EXPECT_EQ(
      contents_of("t.csv"),
      "pair,time_ns,capture_time_ns\n1403715273262142976,0,1403715273262142976\n"
      "1403715273312143104,50000128,1403715273312143104\nlast,100000000,1403715273362142976\n");

  folder.write("e/mav0/cam1/data/1403715273312143104.png", "damaged");
  const Outcome played =
      run_cstereo({"live", "--source", "e", "--headless", "--disparities", "16",
                   "--no-self-calibrate", "--depth", "live", "--times", "l.csv"});
  ASSERT_EQ(played.status, 0) << played.err;
  EXPECT_TRUE(contains(played.err, "skipped a pair: "));
  EXPECT_EQ(contents_of("live/000001.png"), contents_of("depth/last.png"));
  EXPECT_TRUE(contains(contents_of("l.csv"), "\n000001,100000000,1403715273362142976\n"));
}

TEST_F(Recordings, KittiHasItsTimesAndPlaysOneSequence) {
  for (const std::string name : {"0000.png", "0002.png"}) {
    write_images({"k/a,b/image_02/data/" + name, "k/a,b/image_03/data/" + name}, 5);
    write_images({"k/c/image_0/" + name, "k/c/image_1/" + name}, 5);
  }
  folder.write("k/a,b/image_02/timestamps.txt",
               "2011-09-26 13:59:59.900000001\n\n2011-09-26 14:00:00.1\n");
  folder.write("k/c/times.txt", "0.000000e+00\n1.0e-01\n2.073381e-01\n");
  expect_done({"k", "-o", "maps", "--times", "t.csv"}, "matched 4 of 4");
  EXPECT_EQ(contents_of("t.csv"),
            "pair,time_ns,capture_time_ns\n\"a,b/0000\",0,\n\"a,b/0002\",199999999,\n"
            "c/0000,0,\nc/0002,207338100,\n");
  EXPECT_TRUE(
      contains(run_cstereo({"live", "--source", "k", "--headless"}).err, "only one sequence"));
}

TEST_F(Recordings, OverlaysShareAScaleThatSpansTheirSequenceInEveryShard) {
  for (int i = 1; i <= 4; ++i) write_pair(std::to_string(i) + ".png", i < 4 ? 3 : 7);
  const Strings run = {"l", "r", "-o", "maps", "--opacity", "1", "--overlay"};
  expect_done(with(run, {"views"}), "matched 4 of 4");
  const cv::Vec3b far = read_image("views/1.png").at<cv::Vec3b>(20, 48);
  const cv::Vec3b near = read_image("views/4.png").at<cv::Vec3b>(20, 48);
  EXPECT_GT(far[0], far[2] + 100);
  EXPECT_GT(near[2], near[0] + 100);
  for (const char* shard : {"2/2", "1/2"})
    expect_done(with(run, {"parts", "--shard", shard}), "matched 2");
  EXPECT_EQ(files_in("parts"), files_in("views"));
}

// A pair that shows one image twice is reported each time that it is matched.
TEST_F(Recordings, ThePairsThatSetAnOverlaysScaleAreNotMatchedAgain) {
  write_video(7);
  write_image("r/1.pgm", read_image("l/1.pgm"));
  const Outcome outcome = match({"l", "r", "-o", "maps", "--overlay", "views"});
  const std::size_t first = outcome.err.find("one and the same");
  ASSERT_NE(first, std::string::npos) << outcome.err;
  EXPECT_EQ(outcome.err.rfind("one and the same"), first) << outcome.err;
  expect_done({"l", "r", "-o", "plain"}, "matched 7 of 7");
  EXPECT_EQ(files_in("maps"), files_in("plain"));
}

TEST_F(Recordings, OnlyWhatIsMissingOrOutOfDateIsMatchedAgain) {
  write_video(5);
  const Strings run = {"l", "r", "-o", "maps"};
  expect_done(run, "matched 5 of 5");
  const ino_t untouched = inode_of("maps/1.png");
  folder.write("same.yaml", "preset: balanced\n");
  expect_done(with(run, {"--threads", "1", "--config", "same.yaml"}), "5 of 5 pairs are up to");

  // An input with its old size and time, an output edited in place, and one that is gone.
  ASSERT_EQ(Process({"cp", "-p", "r/2.pgm", "old"}).wait().status, 0);
  write_frame(9, 99);
  const char* const changes =
      "cat r/9.pgm >r/2.pgm && touch -r old r/2.pgm && rm ?/9.pgm maps/4.png && echo >>maps/3.png";
  ASSERT_EQ(Process({"sh", "-c", changes}).wait().status, 0);
  expect_done(run, "matched 3 of 3");
  EXPECT_EQ(inode_of("maps/1.png"), untouched);
  EXPECT_EQ(files_in("maps"), afresh());
  expect_done(with(run, {"--no-resume"}), "matched 5 of 5");
}

TEST_F(Recordings, AFocalLengthIsOfTheFirstImagesInEveryShard) {
  write_pair("1.png", 10, 192, 80);
  write_pair("2.png", 5, 96, 40);
  for (const char* shard : {"1/1", "2/2"}) {
    match({"l", "r", "-o", "maps", "--depth", "depth", "--focal", "100", "--baseline", "0.1",
           "--no-subpixel", "--no-resume", "--shard", shard});
    EXPECT_EQ(read_image("depth/2.png").at<std::uint16_t>(20, 48), 1000) << shard;
  }
}

TEST_F(Recordings, EveryChangeOfTheCommandThatMattersMatchesAgain) {
  folder.write("calib.txt", middlebury_file(100, 0));
  folder.write("s.yaml", "p1: 9\n");
  Strings words = {"l", "r", "-o", "maps"};
  for (const Strings& more : std::vector<Strings>{{},
                                                  {"--config", "s.yaml"},
                                                  {"--overlay", "views"},
                                                  {"--opacity", "0.5"},
                                                  {"--calibration", "calib.txt"},
                                                  {"--depth", "depth"},
                                                  {"--baseline", "0.2"},
                                                  {"--self-calibrate"},
                                                  {"-o", "depth", "--depth", "maps"}}) {
    words = with(words, more);
    expect_done(words, "matched 1 of 1");
  }
  folder.write("s.yaml", "p1: 8\n");
  expect_done(words, "matched 1 of 1");
  folder.write("calib.txt", middlebury_file(100, 1));
  expect_done(words, "matched 1 of 1");
  expect_done(words, "and kept 1");
}

TEST_F(Recordings, ShardsAtOnceInOneFolderGiveOneRunsFiles) {
  write_video(7);
  std::deque<Process> shards;
  for (const char* shard : {"1/3", "2/3", "3/3"}) {
    shards.emplace_back(cstereo_argv(words_for({"l", "r", "-o", "a/maps", "--shard", shard})));
  }
  for (const int k : {0, 1, 2}) {
    const Outcome outcome = shards[k].wait();
    EXPECT_EQ(outcome.status, 0);
    EXPECT_TRUE(contains(outcome.err, k < 2 ? "matched 2 of 2" : "matched 3 of 3"));
  }
  EXPECT_EQ(files_in("a/maps"), afresh());
  expect_done({"l", "r", "-o", "a/maps"}, "and kept 7");

  expect_done({"l", "r", "-o", "last", "--shard", "0/3"}, "has 3 of the 7");
  EXPECT_EQ(names_in("last"), (Strings{"5.png", "6.png", "7.png"}));
  expect_done({"l", "r", "-o", "empty", "--shard", "1/100"}, "matched 0 of 0");
  expect_refusal({"l", "r", "-o", "maps", "--shard", "4/3"}, 2, "1 to N");
  expect_refusal({"l/1.pgm", "r/1.pgm", "-o", "m.png", "--shard", "1/2"}, 2, "is for folders");
}

TEST_F(Recordings, TheTemporalFilterGivesOneRunsFilesHoweverTheWorkIsCut) {
  write_video(6);
  const Strings run = {"l", "r", "-o", "maps", "--temporal"};
  const Files whole = afresh({"--temporal"});
  ASSERT_NE(whole.at("4.png"), afresh().at("4.png"));
  expect_done(with(run, {"--shard", "2/2"}), "so 3 of those");
  expect_done(run, "matched 3 of 3");
  EXPECT_EQ(files_in("maps"), whole);

  write_frame(4, 99);
  expect_done(run, "matched 3 of 3");
  EXPECT_NE(contents_of("maps/5.png"), whole.at("5.png"));
  EXPECT_EQ(files_in("maps"), afresh({"--temporal"}));
}

TEST_F(Recordings, EveryShardCorrectsItsRowsAsOneRunWould) {
  write_video(2, 3);
  write_frame(2, 12, 2);
  expect_done({"l", "r", "-o", "maps", "--self-calibrate", "--shard", "2/2"}, "the rows were");
  EXPECT_EQ(contents_of("maps/2.png"), afresh({"--self-calibrate"}).at("2.png"));
}

TEST_F(Recordings, ARerunAfterAKillFinishesAndLeavesNoLitter) {
  write_video(12);
  const Files whole = afresh();
  const std::string last = contents_of("l/12.pgm");
  // Nothing ever writes to the pipe, so the run cannot end before the signal comes.
  ASSERT_EQ(::unlink("l/12.pgm"), 0);
  ASSERT_EQ(::mkfifo("l/12.pgm", 0666), 0);
  Process process(cstereo_argv(words_for({"l", "r", "-o", "maps", "--threads", "1"})));
  for (int i = 0; i < 300000 && !support::exists("maps/6.png"); ++i) ::usleep(200);
  process.send(SIGKILL);
  ASSERT_EQ(process.wait().status, 128 + SIGKILL);
  for (const std::string& name : support::list_folder("maps")) {
    EXPECT_EQ(contents_of("maps/" + name), whole.at(name));
  }
  // The kill seldom falls within a write, so two that it did are staged.
  if (::fork() == 0) {
    const support::PendingFile kept("maps/3.png", "ha", 2), missing("maps/12.png", "lf", 2);
    ::_exit(0);
  }
  ::wait(nullptr);
  ASSERT_TRUE(contains(tree(), ".part"));

  const ino_t finished = inode_of("maps/3.png");
  ASSERT_EQ(::unlink("l/12.pgm"), 0);
  folder.write("l/12.pgm", last);
  expect_done({"l", "r", "-o", "maps"}, "resuming");
  EXPECT_EQ(files_in("maps"), whole);
  EXPECT_EQ(inode_of("maps/3.png"), finished);
}

TEST_F(Recordings, ACorruptPairIsTriedAgainAndItsOldMapIsCalledOld) {
  write_video(3);
  const Strings run = {"l", "r", "-o", "maps"};
  expect_done(run, "matched 3 of 3");
  const Files whole = files_in("maps");
  folder.write("r/2.pgm", "P5 160");
  const Outcome outcome = match(run);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(contains(outcome.err, "maps/2.png is from an earlier run"));
  EXPECT_EQ(files_in("maps"), whole);
  write_frame(2, 99);
  expect_done(run, "matched 1 of 1");
  EXPECT_EQ(files_in("maps"), afresh());
}

TEST_F(Recordings, AFullDiskEndsTheRunAndARerunFinishesIt) {
  if (on_own_disk("-t tmpfs", "true").status != 0) GTEST_SKIP() << "cannot mount a small disk";
  write_video(30);
  const Outcome outcome =
      on_own_disk("-t tmpfs -o size=300k",
                  "set -- \"$@\" --format pfm --threads 2; \"$@\"; echo $?; cp -r disk/maps full; "
                  "mount -o remount,size=9m disk && \"$@\" && cp -r disk/maps done");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "1\n");
  EXPECT_TRUE(contains(outcome.err, "No space left on device; make room"));
  EXPECT_EQ(outcome.err.find("No space"), outcome.err.rfind("No space"));
  EXPECT_TRUE(contains(outcome.err, "resuming"));
  const Files whole = afresh({"--format", "pfm"});
  const Files finished = files_in("full");
  EXPECT_FALSE(finished.empty());
  EXPECT_TRUE(std::includes(whole.begin(), whole.end(), finished.begin(), finished.end()));
  EXPECT_TRUE(files_in("done") == whole);
}

TEST_F(Recordings, ADiskWithoutExtendedAttributesResumesToo) {
  if (on_own_disk("-t ramfs", "true").status != 0) GTEST_SKIP() << "cannot mount a small disk";
  write_video(3);
  const Outcome outcome = on_own_disk(
      "-t ramfs", R"("$@" && echo >>disk/maps/2.png && "$@" && LC_ALL=C ls -A disk/maps)");
  EXPECT_TRUE(contains(outcome.err, "2 of 3 pairs are up to date"));
  EXPECT_EQ(outcome.out, ".cstereo-done\n1.png\n2.png\n3.png\n");
}

TEST_F(Recordings, ARunThatWritesNothingMakesNoFolder) {
  folder.write("r/1.png", "text");
  const std::string before = tree();
  EXPECT_EQ(match({"l", "r", "-o", "out/maps", "--overlay", "views"}).status, 1);
  EXPECT_EQ(tree(), before);
  expect_refusal({"l", "r", "-o", "maps", "--overlay", "l/1.png/views"}, 1, "Not a directory");
  expect_refusal({"l", "r", "-o", "new/../l"}, 2, "holds the input images");
  expect_refusal({"l", "-o", "maps"}, 2, "no KITTI, Middlebury or EuRoC layout");
}

TEST_F(Recordings, NoLinkOrOtherKindOfInputIsReplaced) {
  support::make_folders("maps");
  ASSERT_EQ(::link("r/1.png", "maps/1.png"), 0);
  expect_refusal({"l", "r", "-o", "maps"}, 2, "it is an input");
  folder.write("settings.png", "p1: 9\n");
  folder.write("calib.pfm", middlebury_file(100, 0));
  expect_refusal({"l/1.png", "r/1.png", "--config", "settings.png", "-o", "./settings.png"}, 2,
                 "it is an input");
  expect_refusal({"l/1.png", "r/1.png", "--calibration", "calib.pfm", "-o", "l/../calib.pfm"}, 2,
                 "it is an input");
}

TEST_F(Recordings, NamesAsPeopleGiveThemArePaired) {
  write_images({"gauche é/straße 2.PNG", "右/straße 02.Tif"}, 6);
  write_images({"gauche é/-10 $x.BMP", "右/-10 $x.pgm"}, 7);
  folder.write("右/.DS_Store", "");
  folder.write("gauche é/notes.txt", "");
  const std::string said = expect_done({"gauche é", "右", "-o", "my maps"}, "matched 2 of 2");
  EXPECT_TRUE(contains(said, "ignored 1 file not named as"));
  EXPECT_TRUE(contains(said, "gauche é/notes.txt"));
  EXPECT_NEAR(centre_of("my maps/straße 2.png"), 6, 0.5);
  EXPECT_NEAR(centre_of("my maps/-10 $x.png"), 7, 0.5);
}

TEST_F(Recordings, FilesThatAreNoImagesAreCounted) {
  EXPECT_FALSE(contains(expect_done({"l", "r", "-o", "maps"}, "matched 1 of 1"), "ignored"));
  for (const char* path : {"l/2.exr", "r/2.exr", "l/inner/3.exr"}) folder.write(path, "");
  expect_done({"l", "r", "-o", "maps"}, "ignored 2 files not named as");
  write_images({"set/a/im0.png", "set/a/im1.png"}, 5);
  for (const char* path : {"set/a/disp0.pfm", "set/b/im0.exr", "set/b/im1.exr"})
    folder.write(path, "");
  expect_done({"set", "-o", "scenes"}, "ignored 2 files not named as");
}

TEST_F(Recordings, TheStagedEngineGivesTheSameMapAndTheDsiHoldsTheCensusCosts) {
  const Strings range = {"--min-disparity", "2", "--disparities", "12"};
  expect_done(with({"l", "r", "-o", "maps", "--engine", "staged", "--dsi", "costs"}, range),
              "1 of 1");
  EXPECT_EQ(files_in("maps"), afresh(range));
  expect_done(with({"l", "r", "-o", "maps", "--no-health-check"}, range), "and kept 1");

  const cv::Mat left = read_image("l/1.png"), right = read_image("r/1.png");
  std::vector<std::uint8_t> costs(left.total() * 12);
  CensusDsi(2).run({left.data, left.cols, left.rows}, {right.data, left.cols, left.rows},
                   VolumeView<std::uint8_t>(costs.data(), left.cols, left.rows, 12));
  const std::string file = contents_of("costs/1.npy");
  EXPECT_TRUE(contains(file.substr(0, 128), "'shape': (40, 96, 12)"));
  EXPECT_TRUE(file.substr(128) == std::string(costs.begin(), costs.end()));
  expect_refusal({"l/1.png", "r/1.png", "-o", "m.png", "--dsi", "c.bin"}, 2, "must end in .npy");
}

TEST_F(Recordings, ALogThatNobodyReadsCostsNoResult) {
  write_video(3);
  folder.write("l/0.png", "it has no partner, and is named first");
  for (const char* script :
       {R"("$@" 2>&-)", R"("$@" 2>/dev/full)", R"(mkfifo p && exec 3<>p 4>p 3<&- && "$@" 2>&4)"}) {
    const Strings run = cstereo_argv(words_for({"l", "r", "-o", "maps"}));
    EXPECT_EQ(Process(with({"sh", "-c", script, "sh"}, run)).wait().status, 1) << script;
    EXPECT_EQ(names_in("maps"), (Strings{"1.png", "2.png", "3.png"})) << script;
    Process({"rm", "-r", "maps"}).wait();
  }
}

// The pairs in l and r, as a camera that has one frame for both sides saves them.
class OneInput : public Match {
 protected:
  static constexpr int kPairs = 3;

  void SetUp() override {
    Match::SetUp();
    Recorder recorder("drive");
    for (int i = 0; i < kPairs; ++i) {
      const std::string name = "00000" + std::to_string(i) + ".png";
      const cv::Mat scene = noise_matrix(163 + i, 120, CV_8UC1, i + 1);
      const ImagePair images = {scene.colRange(0, 160), scene.colRange(3 + i, 163 + i)};
      write_image(folder.write("left/" + name, ""), images.left);
      write_image(folder.write("right/" + name, ""), images.right);
      cv::Mat beside, above;
      cv::hconcat(images.left, images.right, beside);
      cv::vconcat(images.left, images.right, above);
      write_image(folder.write("beside/" + name, ""), beside);
      write_image(folder.write("above/" + name, ""), above);
      CapturedPair pair;
      pair.left = input_of(images.left);
      pair.right = input_of(images.right);
      pair.time_ns = i * std::int64_t{40000000};
      pair.capture_time_ns = 1700000000000000000 + pair.time_ns;
      recorder.write(pair);
    }
    ASSERT_EQ(match({"left", "right", "-o", "expected"}).status, 0);
  }

  // Without loss, at 25 frames a second.
  static std::string video_of(const std::string& images) {
    const Outcome made =
        Process({"gst-launch-1.0", "multifilesrc", "location=" + images + "/%06d.png",
                 "caps=image/png,framerate=25/1", "!", "pngdec", "!", "matroskamux", "!",
                 "filesink", "location=" + images + ".mkv"})
            .wait();
    EXPECT_EQ(made.status, 0) << made.err;
    return images + ".mkv";
  }

  static void expect_the_maps(const Strings& words) {
    const Outcome outcome = match(with(words, {"-o", "maps"}));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(names_in("maps").size(), std::size_t{kPairs});
    EXPECT_TRUE(files_in("maps") == files_in("expected")) << words[0];
    Process({"rm", "-r", "maps"}).wait();
  }
};

TEST_F(OneInput, ImagesThatHoldBothSidesGiveTheMapsOfTheirHalves) {
  expect_the_maps({"beside"});
  expect_the_maps({"above", "--layout", "top-bottom"});
  const Outcome one = match({"beside/000002.png", "-o", "m.png", "--rectified", "again.png"});
  EXPECT_EQ(one.status, 0);
  EXPECT_FALSE(contains(one.err, "same file"));
  EXPECT_TRUE(contents_of("m.png") == contents_of("expected/000002.png"));
  EXPECT_NEAR(centre_of("m.png"), 5, 0.5);
  EXPECT_TRUE(same_matrix(read_image("again.png"), read_image("beside/000002.png")));
}

TEST_F(OneInput, SwappedAndPaddedFramesGiveTheMapsOfTheirViews) {
  const cv::Size size = read_image_size("left/000000.png");
  for (const std::string& name : names_in("left")) {
    cv::Mat frame(size.height + 6, 2 * size.width + 16, CV_8UC1, cv::Scalar(0));
    read_image("right/" + name).copyTo(frame(cv::Rect({3, 1}, size)));
    read_image("left/" + name).copyTo(frame(cv::Rect({size.width + 8, 4}, size)));
    write_image(folder.write("padded/" + name, ""), frame);
  }
  const std::string views = cv::format("3,1,%d,%d,%d,4", size.width, size.height, size.width + 8);
  expect_the_maps({"padded", "--views", views, "--swap"});
  expect_the_maps({video_of("padded"), "--views", views, "--swap"});
  expect_the_maps({"right", "left", "--swap"});
  expect_the_maps({video_of("right"), video_of("left"), "--swap"});
  expect_refusal({"left/000000.png", "-o", "m.png", "--views", views}, 1, "needs");
  expect_refusal({"padded", "-o", "maps", "--views", "0,0,8,8,0,0"}, 2, "two different places");
  match({"beside", "-o", "maps"});
  EXPECT_TRUE(contains(match({"beside", "-o", "maps", "--swap"}).err, "matched 3 of 3"));
}

TEST_F(OneInput, ALongerVideosMapsAreSetAside) {
  const std::string map = contents_of("expected/000000.png");
  folder.write("maps/000003.png", map);
  folder.write("maps/000004.png", "notes");
  EXPECT_TRUE(contains(match({"drive", "-o", "maps"}).err, "1 in all, to maps/earlier"));
  EXPECT_FALSE(support::exists("maps/000003.png"));
  EXPECT_TRUE(contents_of("maps/earlier/000003.png") == map);
  EXPECT_EQ(contents_of("maps/000004.png"), "notes");
  EXPECT_TRUE(support::exists("maps/000002.png"));
}

TEST_F(OneInput, NoOutputReplacesAFileOfAnotherKind) {
  const Strings pair = {"l/1.png", "r/1.png", "--focal", "100", "--baseline", "0.1"};
  expect_refusal(with(pair, {"-o", "left/000000.png"}), 2, "another kind of file");
  for (const Strings& output : std::vector<Strings>{{"--depth", "n.pfm"},
                                                    {"--overlay", "n.jpg"},
                                                    {"--confidence", "n.png"},
                                                    {"--cloud", "n.ply"},
                                                    {"--cloud", "n.pcd"},
                                                    {"--scan", "n.csv"},
                                                    {"--dsi", "n.npy"}}) {
    const Strings words = with(pair, with(output, {"-o", "m.png"}));
    for (int run = 0; run < 2; ++run) EXPECT_EQ(match(words).status, 0) << output[1];
    folder.write(output[1], "notes");
    expect_refusal(words, 2, "another kind of file");
  }
  expect_refusal({"drive", "-o", "maps", "--times", "n.csv"}, 2, "another kind of file");
}

TEST_F(OneInput, LiveSavesItsSettingsOnlyOnceItRuns) {
  const Strings live = {"live", "--headless", "--backend", "cpu", "--save-config", "s.yaml"};
  ASSERT_EQ(run_cstereo(with(live, {"--source", "drive", "--disparities", "16"})).status, 0);
  const std::string saved = contents_of("s.yaml");
  EXPECT_TRUE(contains(saved, "disparities: 16"));
  EXPECT_NE(run_cstereo(with(live, {"--source", "./absent.mkv", "--disparities", "32"})).status, 0);
  EXPECT_EQ(contents_of("s.yaml"), saved);
}

TEST_F(OneInput, AnotherLayoutIsNotResumed) {
  match({"beside", "-o", "maps"});
  EXPECT_TRUE(contains(match({"beside", "-o", "maps"}).err, "and kept 3"));
  EXPECT_TRUE(
      contains(match({"beside", "-o", "maps", "--layout", "top-bottom"}).err, "matched 3 of 3"));
}

TEST_F(OneInput, VideosGiveTheMapsOfTheirFramesWithTheirTimes) {
  expect_the_maps({video_of("beside"), "--times", "log/times.csv"});
  EXPECT_EQ(contents_of("log/times.csv"),
            "pair,time_ns,capture_time_ns\n000000,0,\n000001,40000000,\n000002,80000000,\n");
  expect_the_maps({video_of("above"), "--layout", "top-bottom"});
  expect_the_maps({video_of("left"), video_of("right")});
}

TEST_F(OneInput, ARecordingKeepsItsCaptureTimesAndIsResumed) {
  const Strings words = {"drive", "-o", "maps", "--temporal", "--times", "times.csv"};
  expect_the_maps({"drive"});
  ASSERT_EQ(match(words).status, 0);
  const Files whole = files_in("maps");
  const ino_t first = inode_of("maps/000000.png");
  ::unlink("maps/000002.png");
  const Outcome again = match(words);
  EXPECT_TRUE(contains(again.err, "matched 1 pair in"));
  EXPECT_TRUE(contains(again.err, "and kept 2"));
  EXPECT_TRUE(files_in("maps") == whole);
  EXPECT_EQ(inode_of("maps/000000.png"), first);
  EXPECT_EQ(contents_of("times.csv"),
            "pair,time_ns,capture_time_ns\n000000,0,1700000000000000000\n"
            "000001,40000000,1700000000040000000\n000002,80000000,1700000000080000000\n");
  EXPECT_TRUE(contains(match(with(words, {"--fill-holes"})).err, "matched 3 pairs in"));
}

TEST_F(OneInput, WhatCannotBeMeantIsRefusedBeforeAnyWork) {
  write_image("odd.png", noise_matrix(97, 40, CV_8UC1));
  folder.write("drive.mcap", "any");
  expect_refusal({"left/000000.png", "-o", "m.png"}, 2, "give --layout");
  expect_refusal({"above", "-o", "maps"}, 2, "give --layout");
  expect_refusal({"odd.png", "-o", "m.png", "--layout", "side-by-side"}, 1, "an even width");
  expect_refusal({"beside", "-o", "maps", "--layout", "interleaved"}, 2, "an image must be");
  expect_refusal({"left", "right", "-o", "maps", "--layout", "top-bottom"}, 2, "two were given");
  expect_refusal({"beside", "-o", "beside"}, 2, "holds the input images");
  expect_refusal({"beside", "-o", "maps", "--times", "t.csv"}, 2, "images have no times");
  expect_refusal({"drive", "-o", "m.png"}, 2, "each output is a folder");
  expect_refusal({"drive", "-o", "maps", "--shard", "1/2"}, 2, "--shard is for folders");
  expect_refusal({"drive", "-o", "maps", "--times", "drive"}, 2, "must end in .csv");
  expect_refusal({"drive", "-o", "maps", "--confidence", "maps"}, 2, "two outputs");
  expect_refusal({"drive", "-o", "maps", "--depth", "depth"}, 2, "--depth needs --calibration");
  expect_refusal({"a.mkv", "b.mkv", "-o", "maps"}, 1, "cannot read a.mkv");
  expect_refusal({"drive.mcap", "-o", "maps"}, 2, "cstereo-bag");
}

}  // namespace
}  // namespace test
}  // namespace cstereo
