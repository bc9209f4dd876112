// cstereo eval: scores maps against ground truth.
#include <cmath>
#include <cstdio>

#include "apps/cstereo/common/command_line.h"
#include "apps/cstereo/eval/score.h"
#include "cstereo/io.h"
#include "cstereo/opencv.h"
#include "lib/io/files.h"

namespace cstereo {
namespace app {
namespace {

using score::Scores;

// Middlebury's convention: only white means that both cameras see the point.
cv::Mat read_mask(const std::string& path) {
  const cv::Mat image = read_image(path);
  cv::Mat white;
  cv::inRange(image, cv::Scalar::all(image.depth() == CV_8U ? 0xff : 0xff00),
              cv::Scalar::all(0xffff), white);
  return white;
}

Scores score_files(const std::string& truth_path, const std::string& map_path,
                   const std::string& mask_path) {
  const Image<float> truth = read_disparity(truth_path), map = read_disparity(map_path);
  const cv::Mat mask = mask_path.empty() ? cv::Mat() : read_mask(mask_path);
  try {
    return score::score_map(map, truth, view_of<const std::uint8_t>(mask));
  } catch (const Error& error) {
    throw Error("cannot score " + map_path + " against " + truth_path + ": " + error.what());
  }
}

// `base` with whichever map extension exists, or "" if neither does.
std::string find_map(const std::string& base) {
  const bool png = support::exists(base + ".png"), pfm = support::exists(base + ".pfm");
  if (png && pfm) throw Error("both " + base + ".png and " + base + ".pfm exist; remove one");
  if (!png && !pfm) return "";
  return base + (png ? ".png" : ".pfm");
}

std::string result_for(const std::string& results, const std::string& name) {
  const std::string base = support::join(results, name);
  std::string map = find_map(base);
  if (map.empty()) throw Error("there is no " + base + ".png or .pfm");
  return map;
}

// Our own names, then those of MiddEval3 and ETH3D, and of Middlebury 2014.
void score_scenes(const std::string& set, const std::string& results, std::vector<Scores>& scenes) {
  for (const std::string& name : support::list_folder(set)) {
    const std::string scene = support::join(set, name);
    std::string truth, mask;
    for (const char* stem : {"/disp", "/disp0GT", "/disp0"}) {
      if (truth.empty()) truth = find_map(scene + stem);
    }
    for (const char* file : {"/nocc.png", "/mask0nocc.png"}) {
      if (mask.empty() && support::exists(scene + file)) mask = scene + file;
    }
    if (!truth.empty()) scenes.push_back(score_files(truth, result_for(results, name), mask));
  }
}

// As KITTI keeps its truth.
void score_maps(const std::string& set, const std::string& results, std::vector<Scores>& scenes) {
  for (const std::string& name : support::list_folder(set)) {
    const std::string extension = support::extension_of(name);
    if (extension != ".png" && extension != ".pfm") continue;
    scenes.push_back(
        score_files(support::join(set, name), result_for(results, support::stem_of(name)), ""));
  }
}

std::vector<Scores> score_set(const std::string& set, const std::string& results) {
  std::vector<Scores> scenes;
  score_scenes(set, results, scenes);
  if (scenes.empty()) score_maps(set, results, scenes);
  if (scenes.empty()) throw Error(set + " holds no SCENE/disp.png or SCENE/disp.pfm, and no maps");
  return scenes;
}

void print_figure(const char* name, double value) {
  if (std::isfinite(value)) {
    std::printf(", \"%s\": %.3f", name, value);
  } else {
    std::printf(", \"%s\": null", name);
  }
}

void print_json(const std::vector<Scores>& scenes) {
  const Scores mean = score::mean_of(scenes);
  std::printf("{\"scenes\": %zu", scenes.size());
  print_figure("density", mean.density);
  print_figure("d1", mean.d1);
  print_figure("bad1", mean.bad1);
  print_figure("d1_kept", mean.d1_kept);
  print_figure("mae_kept", mean.mae_kept);
  std::puts("}");
}

}  // namespace

int run_eval(const Strings& arguments) {
  CommandLine line("eval SET_DIR RESULT_DIR\n       cstereo eval TRUTH MAP [--mask FILE]",
                   "Scores disparity maps against ground truth, and prints one JSON object.\n"
                   "SET_DIR holds SCENE/disp.png and perhaps SCENE/nocc.png, or Middlebury's\n"
                   "scenes, or just SCENE.png as KITTI's disp_noc_0 does. RESULT_DIR holds\n"
                   "SCENE.png. Any map may be a .pfm instead.");
  std::string mask;
  line.add("mask", "FILE", "for one map: white where both cameras see the point", &mask);
  const Strings paths = line.parse(arguments);
  if (paths.size() != 2) throw UsageError("eval needs SET_DIR and RESULT_DIR, or TRUTH and MAP");

  if (!support::is_folder(paths[0])) {
    print_json({score_files(paths[0], paths[1], mask)});
    return 0;
  }
  if (!mask.empty()) throw UsageError("--mask is for one map; a set's masks are SCENE/nocc.png");
  print_json(score_set(paths[0], paths[1]));
  return 0;
}

}  // namespace app
}  // namespace cstereo
