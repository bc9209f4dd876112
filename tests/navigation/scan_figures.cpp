// scan_figures FOLDER [DRIVES [FIRST_SEED]]: the figures of docs/testing.md. The rendered pairs are
// kept in the folder for the next run. Each frame with a fault is named on standard error.
#include <cstdio>
#include <map>

#include "cstereo/io.h"
#include "lib/io/files.h"
#include "tests/navigation/scenes.h"

namespace cstereo {
namespace test {
namespace {

std::string path_of(const std::string& folder, const Drive& drive, int frame) {
  return support::join(folder, std::to_string(drive.seed) + "-" + std::to_string(frame) + ".png");
}

void measure(const std::string& folder, int first, int drives) {
  std::map<Hazard, ScanScore> scores;
  ScanScore all;
  for (int seed = first; seed < first + drives; ++seed) {
    const Drive drive(seed);
    std::vector<cv::Mat> pairs;
    for (int frame = 0; frame < Drive::kFrames; ++frame) {
      const std::string path = path_of(folder, drive, frame);
      if (!support::exists(path)) write_image(path, drive.photograph(frame));
      pairs.push_back(read_image(path));
    }
    const std::vector<Frame> results = play(drive, pairs);
    for (int frame = 0; frame < Drive::kFrames; ++frame) {
      ScanScore one;
      for (ScanScore* score : {&one, &scores[drive.hazard], &all}) {
        score->add(drive, frame, results[frame]);
      }
      if (one.clear_through.part + one.phantoms.part > 0 || one.ranged.part < one.ranged.whole ||
          one.grounded.part == 0 || 10 * one.floor_clear.part < 8 * one.floor_clear.whole) {
        std::fprintf(stderr, "%s, %s: %s\n", path_of(folder, drive, frame).c_str(),
                     to_string(drive.hazard), one.text().c_str());
      }
    }
  }
  std::puts("| hazard | clear through | ranged | floor clear | phantoms | ground right |");
  for (const auto& score : scores) {
    std::printf("| %s | %s |\n", to_string(score.first), score.second.text().c_str());
  }
  std::printf("| all | %s |\n", all.text().c_str());
}

}  // namespace
}  // namespace test
}  // namespace cstereo

int main(int argc, char** argv) try {
  if (argc < 2) throw cstereo::Error("usage: scan_figures FOLDER [DRIVES [FIRST_SEED]]");
  cstereo::support::make_folders(argv[1]);
  cstereo::test::measure(argv[1], argc > 3 ? std::stoi(argv[3]) : 0,
                         argc > 2 ? std::stoi(argv[2]) : 200);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
