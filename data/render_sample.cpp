// Renders the files of data/sample. data/remake runs it.
#include <cstdio>
#include <opencv2/highgui/highgui.hpp>  // Of imencode's headers, the one that 2.4 has too.
#include <sstream>

#include "data/renderer/renderer.h"
#include "lib/io/files.h"

namespace cstereo {
namespace renderer {
namespace {

constexpr int kStillWidth = 640, kClipWidth = 384, kClipFrames = 45;

void save(const std::string& path, const cv::Mat& image) {
  std::vector<uchar> bytes;
  cv::imencode(".png", image, bytes, {cv::IMWRITE_PNG_COMPRESSION, 9});
  support::write_file(path, bytes.data(), bytes.size());
}

void save_rig(const std::string& path, const StereoCamera& camera) {
  std::ostringstream text;
  text << "cstereo_rig: 1\nlength_unit: m\n"
       << "image_size: [" << camera.size.width << ", " << camera.size.height << "]\n";
  for (const char* side : {"left", "right"}) {
    text << side << ":\n  focal_px: [" << camera.focal_px << ", " << camera.focal_px << "]\n"
         << "  principal_point_px: [" << (camera.size.width - 1) / 2.0 << ", "
         << (camera.size.height - 1) / 2.0 << "]\n";
  }
  text << "translation: [" << -camera.baseline_m << ", 0, 0]\n";
  support::write_file(path, text.str().data(), text.str().size());
}

void save_still(const std::string& folder) {
  const Scene scene = sample_scene(0);
  const StereoCamera camera = sample_camera(kStillWidth, 0);
  const Picture picture = render(scene, camera, 5);
  const Truth truth = render_truth(scene, camera);
  cv::Mat stored;
  truth.disparity_px.convertTo(stored, CV_16U, 256);
  save(support::join(folder, "left.png"), picture.left);
  save(support::join(folder, "right.png"), picture.right);
  save(support::join(folder, "disp.png"), stored);
  save(support::join(folder, "nocc.png"), truth.visibility);
  save_rig(support::join(folder, "rig.yaml"), camera);
}

void save_clip(const std::string& folder) {
  for (int frame = 0; frame < kClipFrames; ++frame) {
    const double phase = static_cast<double>(frame) / kClipFrames;
    const Picture picture = render(sample_scene(phase), sample_camera(kClipWidth, phase), 2);
    cv::Mat side_by_side;
    cv::hconcat(picture.left, picture.right, side_by_side);
    save(support::join(folder, std::to_string(frame) + ".png"), side_by_side);
  }
  save_rig(support::join(folder, "moving.yaml"), sample_camera(kClipWidth, 0));
}

}  // namespace
}  // namespace renderer
}  // namespace cstereo

int main(int argc, char** argv) {
  try {
    const std::string what = argc == 3 ? argv[1] : "";
    if (what != "still" && what != "clip") {
      std::fputs("usage: render_sample still|clip FOLDER\n", stderr);
      return 2;
    }
    cstereo::support::make_folders(argv[2]);
    (what == "still" ? cstereo::renderer::save_still : cstereo::renderer::save_clip)(argv[2]);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "render_sample: %s\n", error.what());
    return 1;
  }
}
