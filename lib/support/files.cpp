#include "lib/support/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <utility>

#include "cstereo/error.h"

namespace cstereo {
namespace support {
namespace {

Error failure(const char* verb, const std::string& path, int code) {
  return Error(std::string("cannot ") + verb + " " + path + ": " + std::strerror(code));
}

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

// The digits at `at`, less their leading zeros. Moves `at` past them.
std::string take_number(const std::string& text, std::size_t& at) {
  while (at < text.size() && text[at] == '0') ++at;
  const std::size_t first = at;
  while (at < text.size() && is_digit(text[at])) ++at;
  return text.substr(first, at - first);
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
  return 0;
}

}  // namespace

bool exists(const std::string& path) {
  return ::access(path.c_str(), F_OK) == 0;
}

bool is_folder(const std::string& path) {
  struct stat status;
  return ::stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

bool has_content(const std::string& path) {
  struct stat status;
  return ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
}

bool same_file(const std::string& a, const std::string& b) {
  struct stat first, second;
  return ::stat(a.c_str(), &first) == 0 && ::stat(b.c_str(), &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

std::string join(const std::string& folder, const std::string& name) {
  return folder.empty() || folder.back() == '/' ? folder + name : folder + "/" + name;
}

std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string::npos) return ".";
  return path.substr(0, std::max<std::size_t>(slash, 1));
}

std::string name_of(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

std::string stem_of(const std::string& path) {
  const std::string name = name_of(path);
  return name.substr(0, name.rfind('.'));
}

std::string extension_of(const std::string& path) {
  std::string extension = name_of(path).substr(stem_of(path).size());
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

bool natural_less(const std::string& a, const std::string& b) {
  std::size_t i = 0, j = 0;
  while (i < a.size() && j < b.size()) {
    if (is_digit(a[i]) && is_digit(b[j])) {
      const std::string first = take_number(a, i), second = take_number(b, j);
      if (first.size() != second.size()) return first.size() < second.size();
      if (first != second) return first < second;
    } else if (a[i++] != b[j++]) {
      return a[i - 1] < b[j - 1];
    }
  }
  if (i == a.size() && j == b.size()) return a < b;
  return i == a.size();
}

std::vector<std::string> list_folder(const std::string& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(folder.c_str()), ::closedir);
  if (!listing) throw failure("list", folder, errno);
  std::vector<std::string> names;
  while (const dirent* entry = ::readdir(listing.get())) {
    if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
  }
  std::sort(names.begin(), names.end(), natural_less);
  return names;
}

void make_folders(const std::string& folder) {
  if (is_folder(folder)) return;
  if (!exists(folder_of(folder))) make_folders(folder_of(folder));
  if (::mkdir(folder.c_str(), 0777) == 0) return;
  const int code = errno;
  if (!is_folder(folder)) throw failure("create the folder", folder, code);
}

std::string read_file(const std::string& path, std::size_t max_bytes) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw failure("read", path, errno);
  const auto refuse_over_limit = [&](std::uint64_t size) {
    if (size <= max_bytes) return;
    throw Error(path + " is larger than the limit of " + std::to_string(max_bytes) + " bytes");
  };
  struct stat status;
  if (::fstat(::fileno(file.get()), &status) == 0) refuse_over_limit(status.st_size);

  std::string bytes;
  char chunk[1 << 16];
  while (const std::size_t count = std::fread(chunk, 1, sizeof chunk, file.get())) {
    bytes.append(chunk, count);
    refuse_over_limit(bytes.size());  // A pipe has no size to ask for.
  }
  if (std::ferror(file.get())) throw failure("read", path, errno);
  return bytes;
}

void require_writable(const std::string& path) {
  const PendingFile trial(path, nullptr, 0);
}

PendingFile::PendingFile(std::string path, const void* bytes, std::size_t size)
    : path_(std::move(path)) {
  struct stat status;
  if (path_.empty()) throw Error("cannot write a file with an empty name");
  if (::stat(path_.c_str(), &status) == 0) {
    // A rename would replace a device node or a read-only file without a murmur.
    if (!S_ISREG(status.st_mode)) throw Error("cannot write " + path_ + ": not a regular file");
    if (::access(path_.c_str(), W_OK) != 0) throw failure("write", path_, errno);
  } else if (errno != ENOENT) {
    throw failure("write", path_, errno);
  }

  static std::atomic<unsigned> serial(0);
  int file = -1;
  do {
    hidden_ = join(folder_of(path_), ".cstereo-" + std::to_string(::getpid()) + "-" +
                                         std::to_string(serial++) + ".part");
    file = ::open(hidden_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } while (file < 0 && errno == EEXIST);
  if (file < 0) throw failure("write", path_, errno);

  int code = write_all(file, static_cast<const char*>(bytes), size);
  if (::close(file) != 0 && code == 0) code = errno;
  if (code != 0) {
    ::unlink(hidden_.c_str());
    throw failure("write", path_, code);
  }
}

PendingFile::PendingFile(PendingFile&& other) noexcept {
  path_.swap(other.path_);
  hidden_.swap(other.hidden_);
}

PendingFile::~PendingFile() {
  if (!hidden_.empty()) ::unlink(hidden_.c_str());
}

void PendingFile::commit() {
  if (::rename(hidden_.c_str(), path_.c_str()) != 0) throw failure("write", path_, errno);
  hidden_.clear();
}

void write_file(const std::string& path, const void* bytes, std::size_t size) {
  PendingFile(path, bytes, size).commit();
}

}  // namespace support
}  // namespace cstereo
