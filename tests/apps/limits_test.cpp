// Input past each limit of docs/settings.md is refused before it costs memory or time.
#include <unistd.h>

#include "cstereo/io.h"
#include "tests/apps/command.h"

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define CSTEREO_SANITIZED
#endif
#endif

namespace cstereo {
namespace test {
namespace {

using Strings = std::vector<std::string>;

// A sanitizer reserves terabytes, and is slow. OpenBLAS, which OpenCV loads, reserves for each
// core.
#if defined(CSTEREO_SANITIZED) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
const std::string kCaps = "ulimit -t 60";
#else
const std::string kCaps = "ulimit -t 10 && ulimit -d 700000";
#endif

std::string repeated(const std::string& part, int count) {
  std::string whole;
  while (count-- > 0) whole += part;
  return whole;
}

class Limits : public ::testing::Test {
 protected:
  void expect_refusal(const Strings& words, const std::string& cause, int status = 1) {
    Strings argv = {"sh", "-c", kCaps + " && OPENBLAS_NUM_THREADS=1 exec \"$@\"", "sh"};
    for (const std::string& word : cstereo_argv(words)) argv.push_back(word);
    const Outcome outcome = Process(argv).wait();
    EXPECT_EQ(outcome.status, status) << cause;
    EXPECT_TRUE(contains(outcome.err, cause));
    EXPECT_EQ(outcome.err.find('\n'), outcome.err.size() - 1) << outcome.err;
    EXPECT_LT(outcome.err.size(), 600U);
    EXPECT_FALSE(support::exists(folder / "map.pfm"));
  }

  Strings match(const std::string& image, const Strings& more = {}) const {
    Strings words = {"match", image, image, "-o", folder / "map.pfm", "--backend", "cpu"};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  void expect_image_refused(const std::string& bytes, const std::string& cause) {
    expect_refusal(match(folder.write("image", bytes)), cause);
  }

  void expect_calibration_refused(const std::string& text, const std::string& cause) {
    expect_refusal({"calibrate", "--calibration", folder.write("rig", text)}, cause);
  }

  TempFolder folder;
  const std::string sample = source_path("data/sample/left.png");
};

TEST_F(Limits, OfImageSize) {
  expect_image_refused("P5 16385 16384 255\n", "each side must be 1 to 16384");
  expect_image_refused("Pf 16384 16384 -1\n", "truncated");
  expect_image_refused("P3 16384 16384 65535\n1 2 3", "truncated");

  std::string jpeg = encode_image(".jpg", cv::Mat::zeros(8, 8, CV_8UC3));
  jpeg.replace(jpeg.find("\xff\xc0") + 5, 4, "\xea\x60\xea\x60");
  expect_image_refused(jpeg, "60000x60000");

  const std::string recording = "P6\n# cstereo-recording 1 time_ns=0 skew_ns=0 cut=1\n";
  expect_refusal({"live", "--headless", "--backend", "cpu", "--source",
                  folder.write("recording", recording + "90000 90000\n255\n")},
                 "damaged");
}

TEST_F(Limits, OfFileSize) {
  const std::string sparse = folder.write("sparse", "P5 8 8 255\n");
  ASSERT_EQ(::truncate(sparse.c_str(), (1 << 30) + 1), 0);
  expect_refusal(match(sparse), "limit of 1073741824 bytes");
  expect_refusal(match(sample, {"--config", sparse}), "limit of 1048576 bytes");
  expect_refusal({"calibrate", "--calibration", "/dev/zero"}, "limit of 1048576 bytes");

  const std::string video = folder.write("video", "RIFF");
  ASSERT_EQ(::truncate(video.c_str(), 1 << 30), 0);
  expect_refusal(match(video), "it is not a PNG");
}

TEST_F(Limits, OfTheSearch) {
  expect_refusal(match(sample, {"--disparities", "513"}), "512", 2);
  expect_refusal(match(sample, {"--min-disparity", "-2048"}), "2047", 2);
  expect_refusal(match(sample, {"--config", folder.write("s.yaml", "disparities: 999999999")}),
                 "512");
}

TEST_F(Limits, OfNesting) {
  expect_calibration_refused("a: " + repeated("[", 1000000), "nested over 32");
  expect_calibration_refused("a:\n" + repeated("- ", 500000), "nested over 32");
  expect_calibration_refused("<opencv_storage>" + repeated("<a>", 300000), "nested over 32");
}

TEST_F(Limits, OfValuesAndAliases) {
  std::string tenfold = "k0: &k0 [1]\n", keys;
  for (int i = 1; i < 20; ++i) {
    const std::string name = "k" + std::to_string(i), before = "*k" + std::to_string(i - 1) + ", ";
    tenfold.append(name).append(": &").append(name).append(" [" + repeated(before, 10) + "]\n");
  }
  expect_refusal(match(sample, {"--config", folder.write("s.yaml", tenfold)}), "too many values");
  expect_calibration_refused(
      "a: &a " + repeated("x", 500000) + "\nb: [" + repeated("*a, ", 100000) + "]", "too many");
  expect_calibration_refused("a: [" + repeated("1,", 500000) + "]", "too many values");

  for (int i = 0; i < 2000; ++i) keys += "  k" + std::to_string(i) + ": 1\n";
  expect_calibration_refused("a:\n" + keys + "  more: 1\n", "over 2000 keys");
  expect_calibration_refused("? " + repeated("x", 900000) + "\n:\n" + keys, "none of the");
}

}  // namespace
}  // namespace test
}  // namespace cstereo
