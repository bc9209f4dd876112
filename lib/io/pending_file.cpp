// A pending file's hidden name follows from its final one, and its writer holds a lock on it, which
// ends with the process. So the next writer of that name finds what a killed one left without a
// search, and never touches the files of other names that other machines are writing beside it.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <utility>

#include "lib/base/digest.h"
#include "lib/io/files.h"

namespace cstereo {
namespace support {
namespace {

// Writers of one path at the same time take one slot each.
std::string hidden_path(const std::string& path, int slot) {
  return join(folder_of(path),
              ".cstereo-" + digest_of(name_of(path)) + "-" + std::to_string(slot) + ".part");
}

bool is_named(int file, const std::string& path) {
  struct stat open, named;
  return ::fstat(file, &open) == 0 && ::lstat(path.c_str(), &named) == 0 &&
         open.st_dev == named.st_dev && open.st_ino == named.st_ino;
}

// On a file system without locks every claim holds, and commit() notices the loser.
bool claim(int file, const std::string& hidden) {
  const bool taken = ::flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  return !taken && is_named(file, hidden);
}

void remove_if_abandoned(const std::string& hidden) {
  const int file = ::open(hidden.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return;
  if (claim(file, hidden)) ::unlink(hidden.c_str());
  ::close(file);
}

int create_hidden(const std::string& path, std::string& hidden) {
  for (int slot = 0;; ++slot) {
    hidden = hidden_path(path, slot);
    remove_if_abandoned(hidden);
    const int file = ::open(hidden.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0 && errno != EEXIST) fail_to("write", path, errno);
    if (file < 0) continue;
    if (claim(file, hidden)) return file;
    ::close(file);  // Another writer took it for abandoned, and removes it.
  }
}

// Returns errno, or 0.
int write_all(int file, const char* bytes, std::size_t size) {
  while (size > 0) {
    const ssize_t written = ::write(file, bytes, size);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return errno;
    bytes += written;
    size -= written;
  }
  // NFS reports a failed write only when a descriptor is closed, and ours must keep the lock.
  const int copy = ::fcntl(file, F_DUPFD_CLOEXEC, 0);
  return copy >= 0 && ::close(copy) == 0 ? 0 : errno;
}

}  // namespace

PendingFile::PendingFile(std::string path, const void* bytes, std::size_t size)
    : path_(std::move(path)) {
  if (path_.empty()) throw Error("cannot write a file with an empty name");
  struct stat former;
  const bool replacing = ::stat(path_.c_str(), &former) == 0;
  if (!replacing && errno != ENOENT) fail_to("write", path_, errno);
  if (replacing) {
    // A rename would replace a device node or a read-only file without a murmur.
    if (!S_ISREG(former.st_mode)) throw Error("cannot write " + path_ + ": not a regular file");
    if (::access(path_.c_str(), W_OK) != 0) fail_to("write", path_, errno);
  }

  file_ = create_hidden(path_, hidden_);
  if (replacing) ::fchmod(file_, former.st_mode & 0777);  // A private file stays private.
  if (const int code = write_all(file_, static_cast<const char*>(bytes), size)) {
    discard();
    fail_to("write", path_, code);
  }
}

PendingFile::PendingFile(PendingFile&& other) noexcept {
  path_.swap(other.path_);
  hidden_.swap(other.hidden_);
  std::swap(file_, other.file_);
}

PendingFile::~PendingFile() {
  discard();
}

void PendingFile::discard() {
  if (file_ < 0) return;
  if (!hidden_.empty() && is_named(file_, hidden_)) ::unlink(hidden_.c_str());
  ::close(file_);
  file_ = -1;
}

void PendingFile::flush() {
  // EINVAL: the file system has no such thing.
  if (::fsync(file_) != 0 && errno != EINVAL) fail_to("write", path_, errno);
}

void PendingFile::commit() {
  if (!is_named(file_, hidden_)) {
    throw Error("cannot write " + path_ + ": another program removed it before it was complete");
  }
  if (::rename(hidden_.c_str(), path_.c_str()) != 0) fail_to("write", path_, errno);
  hidden_.clear();
}

void remove_abandoned(const std::string& path) {
  remove_if_abandoned(hidden_path(path, 0));
}

void require_writable(const std::string& path) {
  const PendingFile trial(path, nullptr, 0);
}

void write_file(const std::string& path, const void* bytes, std::size_t size) {
  PendingFile(path, bytes, size).commit();
}

}  // namespace support
}  // namespace cstereo
