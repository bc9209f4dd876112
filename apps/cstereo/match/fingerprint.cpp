#include "apps/cstereo/match/fingerprint.h"

#include <link.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <sstream>

#include "cstereo/option_table.h"
#include "lib/base/digest.h"
#include "lib/capture/frame_views.h"

namespace cstereo {
namespace app {
namespace {

// Files are known by their status, since reading a recording again can take as long as matching it.
// A copy can keep the size and the time of writing, but not the inode and the time of its change.
// The device is left out: each node of a cluster numbers a shared disk in its own way.
std::string with_files(std::string text, const Strings& paths) {
  for (const std::string& path : paths) {
    struct stat status = {};
    const bool known =
        ::stat(path.c_str(), &status) == 0 ? S_ISREG(status.st_mode) : errno == ENOENT;
    if (!known) return "";
    text += " " + std::to_string(status.st_ino) + " " + std::to_string(status.st_size);
    for (const timespec& time : {status.st_mtim, status.st_ctim}) {
      text += " " + std::to_string(time.tv_sec) + "." + std::to_string(time.tv_nsec);
    }
  }
  return support::digest_of(text);
}

// Two builds of one version may differ. Installed copies of one build agree in size and time.
int describe_build(dl_phdr_info* object, std::size_t /*size*/, void* text) {
  const char* path = object->dlpi_name[0] == '\0' ? "/proc/self/exe" : object->dlpi_name;
  const bool ours = path != object->dlpi_name || std::strstr(path, "libcstereo") != nullptr;
  struct stat status;
  if (ours && ::stat(path, &status) == 0) {
    *static_cast<std::ostringstream*>(text) << status.st_size << ' ' << status.st_mtime << ' ';
  }
  return 0;
}

}  // namespace

std::string run_fingerprint(const Options& options, const CalibrationFlags& calibration, bool own) {
  const CalibrationHints& hints = calibration.hints;
  std::ostringstream text;
  text.precision(17);
  ::dl_iterate_phdr(describe_build, &text);
  for (const OptionRow& row : option_table()) {
    if (row.changes_results) text << row.get(options) << ' ';
  }
  text << CSTEREO_VERSION << ' ' << own << ' ' << hints.metres_per_unit << ' ' << hints.baseline_m
       << ' ' << hints.width << ' ' << hints.height << ' ' << hints.left_camera << ' '
       << hints.right_camera << ' ' << static_cast<int>(hints.model) << ' ' << hints.focal_px << ' '
       << hints.keys << ' ' << static_cast<int>(hints.fit) << ' ' << hints.field_of_view_deg;
  Strings files = calibration.files();
  if (!options.mask.empty()) files.push_back(options.mask);
  return with_files(text.str(), files);
}

std::string pair_fingerprint(const std::string& basis, const Job& job) {
  if (basis.empty()) return "";
  Strings paths = job.sequence ? job.sequence->calibration : Strings();
  paths.insert(paths.end(), {job.inputs.left, job.inputs.right});
  const Framing& framing = job.framing;
  return with_files(basis + " " + std::to_string(static_cast<int>(framing.layout)) + " " +
                        capture::to_text(framing.views) + (framing.swap ? " swap" : ""),
                    paths);
}

}  // namespace app
}  // namespace cstereo
