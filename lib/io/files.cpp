#include "lib/io/files.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "lib/base/strings.h"

namespace cstereo {
namespace support {
namespace {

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

}  // namespace

void fail_to(const char* verb, const std::string& path, int code) {
  const std::string message =
      std::string("cannot ") + verb + " " + path + ": " + std::strerror(code);
  if (code == ENOSPC || code == EDQUOT) throw DiskFull(message);
  throw Error(message);
}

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

std::string resolved(const std::string& path) {
  char real[PATH_MAX];
  if (::realpath(path.c_str(), real) != nullptr) return real;
  const std::string folder = folder_of(path), name = name_of(path);
  if (folder == path) return path;
  std::string parent = resolved(folder);
  if (name.empty() || name == ".") return parent;
  if (name == "..") return folder_of(parent);
  // A ".." may have led out of the missing folders, and back among links.
  const std::string whole = join(parent, name);
  return ::realpath(whole.c_str(), real) != nullptr ? real : whole;
}

std::string identity_of(const std::string& path) {
  struct stat status;
  if (::stat(path.c_str(), &status) != 0) {
    std::string real = resolved(path);
    if (::stat(real.c_str(), &status) != 0) return real;
  }
  return std::to_string(status.st_dev) + ":" + std::to_string(status.st_ino);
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
  return text::lower_case(name_of(path).substr(stem_of(path).size()));
}

bool natural_less(const std::string& a, const std::string& b) {
  std::size_t i = 0, j = 0;
  while (i < a.size() && j < b.size()) {
    if (is_digit(a[i]) && is_digit(b[j])) {
      const std::string first = take_number(a, i), second = take_number(b, j);
      if (first.size() != second.size()) return first.size() < second.size();
      if (first != second) return first < second;
    } else if (a[i++] != b[j++]) {
      // Unsigned, so that ARM and x86 give names outside ASCII one order.
      return static_cast<unsigned char>(a[i - 1]) < static_cast<unsigned char>(b[j - 1]);
    }
  }
  if (i == a.size() && j == b.size()) return a < b;
  return i == a.size();
}

std::vector<std::string> list_folder(const std::string& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(folder.c_str()), ::closedir);
  if (!listing) fail_to("list", folder, errno);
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
  if (!is_folder(folder)) fail_to("create the folder", folder, code);
}

void require_folder_possible(const std::string& folder) {
  std::string nearest = resolved(folder);
  while (!exists(nearest) && folder_of(nearest) != nearest) nearest = folder_of(nearest);
  if (!is_folder(nearest)) fail_to("create the folder", folder, ENOTDIR);
  if (::access(nearest.c_str(), W_OK | X_OK) != 0) fail_to("write into", folder, errno);
}

std::string read_file(const std::string& path, std::size_t max_bytes) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) fail_to("read", path, errno);
  const auto refuse_over_limit = [&](std::uint64_t size) {
    if (size <= max_bytes) return;
    throw Error(path + " is larger than the limit of " + std::to_string(max_bytes) + " bytes");
  };
  struct stat status;
  if (::fstat(::fileno(file.get()), &status) != 0) status.st_size = 0;
  refuse_over_limit(status.st_size);

  std::string bytes;
  bytes.reserve(status.st_size);
  char chunk[1 << 16];
  while (const std::size_t count = std::fread(chunk, 1, sizeof chunk, file.get())) {
    bytes.append(chunk, count);
    refuse_over_limit(bytes.size());  // A pipe has no size to ask for.
  }
  if (std::ferror(file.get())) fail_to("read", path, errno);
  return bytes;
}

}  // namespace support
}  // namespace cstereo
