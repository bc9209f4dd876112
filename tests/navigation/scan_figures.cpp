// scan_figures FOLDER [TRIALS [FIRST_SEED]]: the figures of docs/testing.md. The rendered pairs
// are kept in the folder for the next run, and beside them the overlays of this one.
#include <algorithm>
#include <cstdio>

#include "cstereo/io.h"
#include "cstereo/opencv.h"
#include "cstereo/view.h"
#include "lib/io/files.h"
#include "tests/navigation/scenes.h"

namespace cstereo {
namespace test {
namespace {

struct Totals {
  ScanScore beams;
  int boxes = 0, poles = 0, grounds = 0;
  double range_error = 0, height_error_m = 0, angle_error_deg = 0;  // The worst.

  void add(const Trial& trial, const Frame& frame, const std::string& name) {
    const ScanScore one = score(frame.scan, trial.scene);
    const double box = std::fabs(trial.box_error(frame.scan));
    const double pole = std::fabs(trial.pole_error(frame.scan));
    beams = {beams.beams + one.beams, beams.unknown + one.unknown, beams.phantoms + one.phantoms,
             beams.overshoots + one.overshoots};
    boxes += box <= 0.03;
    poles += pole <= 0.03;
    for (const double error : {box, pole}) {
      if (error <= 0.03) range_error = std::max(range_error, error);
    }
    const Mount& mount = trial.mount;
    if (one.phantoms + one.overshoots > 0 || box > 0.03 || pole > 0.03) {
      std::fprintf(
          stderr, "%s at %.2f m, tilt %.0f: box %.3f, pole %.3f, %d phantoms, %d overshoots\n",
          name.c_str(), mount.height_m, mount.tilt_deg, box, pole, one.phantoms, one.overshoots);
    }
    const Ground& ground = frame.ground;
    if (!ground.known()) return;
    ++grounds;
    height_error_m = std::max(height_error_m, std::fabs(ground.height_m - mount.height_m));
    angle_error_deg =
        std::max({angle_error_deg, std::fabs(ground.tilt_rad / kDegree - mount.tilt_deg),
                  std::fabs(ground.roll_rad / kDegree - mount.roll_deg)});
  }

  void print(const std::string& rig, Preset preset) const {
    std::printf(
        "| %s | `%s` | %d | %.0f mm, %.2f° | %d | %d | %.1f %% | %d | %d | %.0f %% of %d |\n",
        rig.c_str(), to_string(preset), grounds, 1000 * height_error_m, angle_error_deg, boxes,
        poles, 100 * range_error, beams.phantoms, beams.overshoots,
        100.0 * beams.unknown / std::max(beams.beams, 1), beams.beams);
    std::fflush(stdout);
  }
};

GreyPair pair_of(const Trial& trial, const std::string& stem) {
  if (support::exists(stem + "-right.png")) {
    return {read_image(stem + "-left.png"), read_image(stem + "-right.png")};
  }
  GreyPair pair = photograph(trial.scene, trial.mount);
  write_image(stem + "-left.png", pair.left);
  write_image(stem + "-right.png", pair.right);
  return pair;
}

void measure(const Mount& rig, Preset preset, const std::string& folder, int first, int trials) {
  const std::string name = std::to_string(rig.size.width) + "x" + std::to_string(rig.size.height);
  Options options;
  options.preset = preset;
  options.health_check = false;
  Pipeline pipeline(options);
  Totals totals;
  for (int seed = first; seed < first + trials; ++seed) {
    const Trial trial(seed, rig);
    const std::string stem = support::join(folder, name + "-" + std::to_string(seed));
    pipeline.set_rig(rig.rig());
    const Frame frame = pipeline.process(with_noise(pair_of(trial, stem), seed).timed(),
                                         Frame::kScan | Frame::kOverlay);
    const std::string picture_path = stem + "-" + to_string(preset) + ".jpg";
    totals.add(trial, frame, picture_path);
    cv::Mat picture = mat_of(frame.overlay).clone();
    draw_scan(frame, picture);
    write_image(picture_path, picture);
  }
  totals.print(name, preset);
}

}  // namespace
}  // namespace test
}  // namespace cstereo

int main(int argc, char** argv) try {
  using cstereo::Preset;
  if (argc < 2) throw cstereo::Error("usage: scan_figures FOLDER [TRIALS [FIRST_SEED]]");
  cstereo::support::make_folders(argv[1]);
  const cstereo::test::Mount rigs[] = {{0, 0, 0, {640, 400}, 520, 0.16},
                                       {0, 0, 0, {640, 480}, 400, 0.06},
                                       {0, 0, 0, {960, 540}, 700, 0.12}};
  for (const auto& rig : rigs) {
    for (const Preset preset : {Preset::Fast, Preset::Balanced, Preset::Accurate}) {
      cstereo::test::measure(rig, preset, argv[1], argc > 3 ? std::stoi(argv[3]) : 0,
                             argc > 2 ? std::stoi(argv[2]) : 28);
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
