// What `live` writes to files. A live scene cannot be had again, so nothing replaces a file.
#pragma once

#include <opencv2/core/core.hpp>
#include <string>

#include "apps/cstereo/common/output_flags.h"
#include "apps/cstereo/common/times_file.h"
#include "apps/cstereo/live/result.h"
#include "cstereo/recorder.h"

namespace cstereo {
namespace app {
namespace live {

/// The stage that records pairs and saves their results.
class Saving {
 public:
  /// Each is off if empty.
  struct Paths {
    std::string recording, times;
    ByOutput folders, formats;
  };

  /// Declares the flags for `paths`.
  static void declare(CommandLine& line, Paths& paths);

  /// Throws now for what could not be written later.
  Saving(Paths paths, const Options& options);

  /// Throws OptionError if the maps' format cannot hold what these options find. Any thread.
  void require_fit(const Options& options) const;

  /// Runs until `matched` is drained.
  void run(Channel& matched, Channel& saved);

 private:
  ByOutput files_of(std::uint64_t number) const;
  void save(const Result& result);

  const Paths paths_;
  std::unique_ptr<Recorder> recorder_;
  results::TimesFile times_;
};

/// Throws if `path` is a file that holds anything.
void require_new(const std::string& path);

/// Saves the picture, the rectified pair, the map and the settings under the next free number, all
/// or none, and returns what their names begin with.
std::string save_snapshot(const std::string& folder, const Frame& frame, const cv::Mat& picture);

}  // namespace live
}  // namespace app
}  // namespace cstereo
