#include "apps/cstereo/live/saving.h"

#include <algorithm>
#include <set>
#include <vector>

#include "apps/cstereo/common/file_set.h"
#include "apps/web/snapshot.h"
#include "cstereo/io.h"
#include "cstereo/opencv.h"
#include "lib/io/files.h"

namespace cstereo {
namespace app {
namespace live {
namespace {

// `first` is the path of the first pair's file.
void require_no_earlier_results(const std::string& first) {
  const std::string folder = support::folder_of(first);
  if (!support::is_folder(folder)) return support::require_folder_possible(folder);
  for (const std::string& name : support::list_folder(folder)) {
    const bool numbered =
        support::stem_of(name).find_first_not_of("0123456789") == std::string::npos;
    if (numbered && support::extension_of(name) == support::extension_of(first)) {
      require_new(support::join(folder, name));
    }
  }
  support::require_writable(first);
}

}  // namespace

void require_new(const std::string& path) {
  if (support::has_content(path)) throw Error(path + " exists, and live never replaces a file");
}

void Saving::declare(CommandLine& line, Paths& paths) {
  line.add("record", "FILE", "save the raw pairs, for --source to replay", &paths.recording);
  for (const OutputKind& kind : output_kinds()) {
    if (kind.flag == "overlay" || kind.flag == "dsi") continue;  // live's overlay is a video.
    const bool is_map = &kind == &output_kinds().front();
    line.add(is_map ? "maps" : kind.flag, "FOLDER",
             is_map ? "save each map, as 000000.png and so on" : "likewise, " + kind.help,
             [&](const std::string& folder) {
               paths.folders[&kind] = folder;
               if (folder.empty()) paths.folders.erase(&kind);
             });
    declare_format(line, kind, paths.formats);
  }
  line.add("times", "FILE", "save each pair's capture time, as .csv", &paths.times);
}

Saving::Saving(Paths paths, const Options& options)
    : paths_(std::move(paths)), times_(paths_.times) {
  require_fit(options);
  require_new(paths_.times);
  if (!paths_.recording.empty()) recorder_.reset(new Recorder(paths_.recording));
  std::set<std::string> taken;
  const auto take = [&taken](const std::string& path) {
    if (path.empty() || taken.insert(support::identity_of(path)).second) return;
    throw UsageError("two outputs would both be " + path);
  };
  take(paths_.recording);
  take(paths_.times);
  for (const auto& file : files_of(0)) {
    take(file.second);
    require_no_earlier_results(file.second);
  }
  for (const auto& folder : paths_.folders) support::make_folders(folder.second);
}

ByOutput Saving::files_of(std::uint64_t number) const {
  return results::files_in(paths_.folders, paths_.formats, results::padded(number));
}

void Saving::require_fit(const Options& options) const {
  for (const auto& file : files_of(0)) file.first->require(file.second, options);
}

// A pair's row of times comes last, so that it vouches for the pair's files.
void Saving::save(const Result& result) {
  if (recorder_) recorder_->write(result.pair);
  for (const auto& file : files_of(result.number)) {
    const std::string bytes = file.first->encode(file.second, result.frame, ViewStyle());
    support::write_file(file.second, bytes.data(), bytes.size());
  }
  times_.add(result.number, result.frame);
}

void Saving::run(Channel& matched, Channel& saved) {
  while (!matched.drained()) {
    std::unique_ptr<Result> result = matched.pop(kPollInterval);
    if (!result) continue;
    if (!result->repeat) save(*result);
    result->pair.left = result->pair.right = InputImage();
    result->pair.pixels.reset();
    saved.push(std::move(result));
  }
  if (recorder_) recorder_->finish();
}

std::string save_snapshot(const std::string& folder, const Frame& frame, const cv::Mat& picture) {
  const std::vector<std::string> endings = {"-view.png", "-left.png", "-right.png", "-map.pfm",
                                            "-settings.yaml"};
  std::string stem;
  const auto taken = [&stem](const std::string& ending) { return support::exists(stem + ending); };
  for (int number = 1; stem.empty() || std::any_of(endings.begin(), endings.end(), taken);
       ++number) {
    stem = support::join(folder, "snapshot-" + results::padded(number, 3));
  }
  support::write_together({{stem + endings[0], encode_image(endings[0], picture), ""},
                           {stem + endings[1], encode_image(endings[1], mat_of(frame.left)), ""},
                           {stem + endings[2], encode_image(endings[2], mat_of(frame.right)), ""},
                           {stem + endings[3], encode_disparity(endings[3], frame.disparity), ""},
                           {stem + endings[4], web::encode_snapshot_settings(frame), ""}});
  return stem;
}

}  // namespace live
}  // namespace app
}  // namespace cstereo
