#include "tests/common/environment.h"

#include <ftw.h>

#include <cstdio>
#include <cstdlib>

#include "cstereo/error.h"

namespace cstereo {
namespace test {

TempFolder::TempFolder() : path_(support::join(::testing::TempDir(), "cstereo-XXXXXX")) {
  if (::mkdtemp(&path_[0]) == nullptr) throw Error("cannot create " + path_);
}

TempFolder::~TempFolder() {
  const auto remove = [](const char* path, const struct stat*, int, FTW*) {
    return std::remove(path);
  };
  ::nftw(path_.c_str(), remove, 16, FTW_DEPTH | FTW_PHYS);
}

std::string TempFolder::write(const std::string& name, const std::string& bytes) const {
  std::string path = *this / name;
  support::make_folders(support::folder_of(path));
  support::write_file(path, bytes.data(), bytes.size());
  return path;
}

std::string contents_of(const std::string& path) {
  return support::read_file(path, 1U << 30);
}

std::string source_path(const std::string& relative) {
  const char* folder = std::getenv("CSTEREO_SOURCE_DIR");
  return support::join(folder != nullptr ? folder : CSTEREO_SOURCE_DIR, relative);
}

std::string real_data_path(const std::string& relative) {
  const char* folder = std::getenv("CSTEREO_TEST_DATA");
  return support::join(folder != nullptr ? folder : CSTEREO_TEST_DATA, relative);
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

::testing::AssertionResult contains(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "'" << part << "' is not in: " << text;
}

}  // namespace test
}  // namespace cstereo
