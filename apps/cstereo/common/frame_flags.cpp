#include "apps/cstereo/common/frame_flags.h"

#include "lib/capture/frame_views.h"

namespace cstereo {
namespace app {

void Framing::declare(CommandLine& line, int* count) {
  line.add("layout", "NAME", "of one input: side-by-side, top-bottom or interleaved",
           [this](const std::string& text) {
             layout = parse_frame_layout(text);
             splitting_flag = "--layout";
           });
  line.add("views", capture::kViewsForm + std::string(count ? "|N" : ""),
           capture::kViewsHelp + std::string(count ? "; or how many views to collect (25)" : ""),
           [this, count](const std::string& text) {
             if (count && text.find(',') == std::string::npos) {
               *count = parse_int("--views", text);
               return;
             }
             views = capture::parse_views(text);
             splitting_flag = "--views";
           });
  line.add_switch("swap", capture::kSwapHelp, &swap);
}

void Framing::apply_to(CaptureOptions& options) const {
  options.layout = layout;
  options.views = views;
  options.swap = swap;
}

cv::Size Framing::view_size(const std::string& path, cv::Size whole) const {
  const Rect area = capture::areas_in(path, whole.width, whole.height, layout, views)[0];
  return {area.width, area.height};
}

ImagePair Framing::read(const PairFiles& files, bool in_one_file) const {
  ImagePair images;
  if (in_one_file) {
    const cv::Mat whole = read_image(files.left);
    const auto areas = capture::areas_in(files.left, whole.cols, whole.rows, layout, views);
    const auto part = [&](const Rect& r) { return whole(cv::Rect(r.x, r.y, r.width, r.height)); };
    images = {part(areas[0]), part(areas[1])};
  } else {
    images = read_pair(files);
  }
  if (swap) std::swap(images.left, images.right);
  return images;
}

}  // namespace app
}  // namespace cstereo
