#include "apps/cstereo/common/times_file.h"

#include <cerrno>

#include "apps/cstereo/common/output_kinds.h"
#include "lib/io/files.h"

namespace cstereo {
namespace results {
namespace {

std::string csv_field(const std::string& text) {
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

TimesFile::TimesFile(std::string path) : path_(std::move(path)) {
  if (path_.empty()) return;
  require_extension("--times", path_, ".csv");
  io::require_replaceable(path_, io::Content::Times);
  const std::string folder = support::folder_of(path_);
  if (support::is_folder(folder)) {
    support::require_writable(path_);
  } else {
    support::require_folder_possible(folder);
  }
}

void TimesFile::add(std::uint64_t number, const Frame& frame) {
  add(padded(number), frame.time_ns, frame.capture_time_ns);
}

void TimesFile::add(const std::string& pair, std::int64_t time_ns, std::int64_t capture_time_ns) {
  if (path_.empty()) return;
  std::string text = csv_field(pair) + "," + std::to_string(time_ns) + "," +
                     (capture_time_ns != 0 ? std::to_string(capture_time_ns) : "") + "\n";
  if (!file_) {
    support::make_folders(support::folder_of(path_));
    file_.reset(std::fopen(path_.c_str(), "we"));
    text = "pair,time_ns,capture_time_ns\n" + text;
  }
  if (!file_ || std::fputs(text.c_str(), file_.get()) < 0 || std::fflush(file_.get()) != 0) {
    support::fail_to("write", path_, errno);
  }
}

}  // namespace results
}  // namespace cstereo
