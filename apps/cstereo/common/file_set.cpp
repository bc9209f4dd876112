// A file's mark is one of its extended attributes. So the two appear in one step, shards share
// no record that they would have to lock, and a folder of results holds nothing else. Where the
// file system has no such attributes, the mark is a file of the same name in a hidden folder.
#include "apps/cstereo/common/file_set.h"

#include <sys/stat.h>
#include <sys/xattr.h>

#include "apps/cstereo/common/signals.h"
#include "lib/base/digest.h"
#include "lib/io/files.h"

namespace cstereo {
namespace support {
namespace {

const char kAttribute[] = "user.cstereo.done";
constexpr std::size_t kMarkBytes = 16;

std::string sidecar_of(const std::string& path) {
  return join(folder_of(path), ".cstereo-done/" + name_of(path));
}

// An attribute outlives an edit of its file, but the size and the time do not.
std::string mark_of(const std::string& fingerprint, const struct stat& status) {
  return digest_of(fingerprint + " " + std::to_string(status.st_size) + " " +
                   std::to_string(status.st_mtim.tv_sec) + "." +
                   std::to_string(status.st_mtim.tv_nsec));
}

std::string read_mark(const std::string& path) {
  char mark[kMarkBytes];
  const ssize_t size = ::getxattr(path.c_str(), kAttribute, mark, sizeof mark);
  if (size >= 0) return std::string(mark, size);
  try {
    return read_file(sidecar_of(path), kMarkBytes);
  } catch (const Error&) {
    return "";
  }
}

}  // namespace

std::string write_together(const std::vector<NewFile>& files) {
  const Uninterrupted whole;
  std::vector<PendingFile> pending;
  pending.reserve(files.size());
  std::vector<NewFile> sidecars;
  for (const NewFile& file : files) {
    make_folders(folder_of(file.path));
    pending.emplace_back(file.path, file.bytes.data(), file.bytes.size());
    pending.back().flush();
    const int descriptor = pending.back().descriptor();
    struct stat status;
    if (file.fingerprint.empty() || ::fstat(descriptor, &status) != 0) continue;
    const std::string mark = mark_of(file.fingerprint, status);
    if (::fsetxattr(descriptor, kAttribute, mark.data(), mark.size(), 0) == 0) continue;
    sidecars.push_back({sidecar_of(file.path), mark, ""});
  }
  for (auto file = pending.rbegin(); file != pending.rend(); ++file) file->commit();
  try {
    for (const NewFile& sidecar : sidecars) {
      make_folders(folder_of(sidecar.path));
      write_file(sidecar.path, sidecar.bytes.data(), sidecar.bytes.size());
    }
  } catch (const Error& error) {
    return error.what();  // A file is whole without its mark, and is merely made again.
  }
  return "";
}

bool is_up_to_date(const std::string& path, const std::string& fingerprint) {
  struct stat status;
  return !fingerprint.empty() && ::stat(path.c_str(), &status) == 0 &&
         read_mark(path) == mark_of(fingerprint, status);
}

void remove_leftovers(const std::string& path) {
  remove_abandoned(path);
  remove_abandoned(sidecar_of(path));
}

}  // namespace support
}  // namespace cstereo
