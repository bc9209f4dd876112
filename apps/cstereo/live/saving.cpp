#include "apps/cstereo/live/saving.h"

#include <algorithm>
#include <vector>

#include "cstereo/config.h"
#include "cstereo/io.h"
#include "cstereo/opencv.h"
#include "lib/support/files.h"

namespace cstereo {
namespace app {
namespace live {
namespace {

std::string padded(std::uint64_t number, std::size_t digits) {
  const std::string text = std::to_string(number);
  return std::string(digits - std::min(digits, text.size()), '0') + text;
}

// The backend is the one that this machine settled on, which another may lack.
std::string settings_file(Options options) {
  options.backend = Backend::Auto;
  return encode_options(options);
}

}  // namespace

void require_new(const std::string& path) {
  if (support::has_content(path)) throw Error(path + " exists, and live never replaces a file");
}

Saving::Saving(Plan plan, const Options& options) : plan_(std::move(plan)) {
  require_fit(options);
  if (!plan_.recording.empty()) recorder_.reset(new Recorder(plan_.recording));
  if (plan_.map_folder.empty()) return;
  support::make_folders(plan_.map_folder);
  for (const std::string& name : support::list_folder(plan_.map_folder)) {
    const bool numbered =
        support::stem_of(name).find_first_not_of("0123456789") == std::string::npos;
    if (numbered && support::extension_of(name) == "." + plan_.map_format) {
      require_new(support::join(plan_.map_folder, name));
    }
  }
  support::require_writable(map_path(0));
}

std::string Saving::map_path(std::uint64_t number) const {
  return support::join(plan_.map_folder, padded(number, 6) + "." + plan_.map_format);
}

void Saving::require_fit(const Options& options) const {
  if (plan_.map_folder.empty()) return;
  require_disparity_format(map_path(0), options.min_disparity, options.disparities);
}

void Saving::run(Channel& matched, Channel& saved) {
  while (!matched.drained()) {
    std::unique_ptr<Result> result = matched.pop(kGlance);
    if (!result) continue;
    if (!result->repeat) {
      if (recorder_) recorder_->write(result->pair);
      if (!plan_.map_folder.empty()) write_disparity(map_path(result->number), result->map);
    }
    result->pair.left = result->pair.right = InputImage();
    result->pair.pixels.reset();
    saved.push(std::move(result));
  }
  if (recorder_) recorder_->finish();
}

std::string save_snapshot(const std::string& folder, const Result& result, const cv::Mat& picture) {
  const std::vector<std::string> endings = {"-view.png", "-left.png", "-right.png", "-map.pfm",
                                            "-settings.yaml"};
  support::make_folders(folder);
  std::string stem;
  const auto taken = [&stem](const std::string& ending) { return support::exists(stem + ending); };
  for (int number = 1; stem.empty() || std::any_of(endings.begin(), endings.end(), taken);
       ++number) {
    stem = support::join(folder, "snapshot-" + padded(number, 3));
  }
  const std::string contents[] = {
      encode_image(endings[0], picture), encode_image(endings[1], mat_of(result.left.view())),
      encode_image(endings[2], mat_of(result.right.view())),
      encode_disparity(endings[3], result.map), settings_file(result.options)};
  std::vector<support::PendingFile> files;
  files.reserve(endings.size());
  for (std::size_t i = 0; i < endings.size(); ++i) {
    files.emplace_back(stem + endings[i], contents[i].data(), contents[i].size());
  }
  for (support::PendingFile& file : files) file.commit();
  return stem;
}

}  // namespace live
}  // namespace app
}  // namespace cstereo
