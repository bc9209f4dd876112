// What tests need from the machine: a scratch folder, data, a GPU.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "cstereo/system.h"
#include "lib/io/files.h"

namespace cstereo {
namespace test {

/// A fresh folder that is removed with everything in it.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return support::join(path_, name); }

  /// Writes a file into the folder and returns its path.
  std::string write(const std::string& name, const std::string& bytes) const;

 private:
  std::string path_;
};

std::string contents_of(const std::string& path);

/// A path in the source tree, such as "data/sample/left.png".
std::string source_path(const std::string& relative);

/// A path in the real data, such as "kitti2015/000001". $CSTEREO_TEST_DATA overrides the folder.
std::string real_data_path(const std::string& relative);

/// The message of the cstereo::Error that `action` throws, or "no error".
std::string error_of(const std::function<void()>& action);

/// For EXPECT_TRUE: shows the text if `part` is not in it.
::testing::AssertionResult contains(const std::string& text, const std::string& part);

}  // namespace test
}  // namespace cstereo

#define SKIP_WITHOUT_GPU()                                                 \
  do {                                                                     \
    const std::string gpu_problem = ::cstereo::system_info().cuda_problem; \
    if (!gpu_problem.empty()) GTEST_SKIP() << gpu_problem;                 \
  } while (false)

#define SKIP_WITHOUT_REAL_DATA()                                         \
  do {                                                                   \
    const std::string data_folder = ::cstereo::test::real_data_path(""); \
    if (!::cstereo::support::is_folder(data_folder)) {                   \
      GTEST_SKIP() << "no real data in " << data_folder;                 \
    }                                                                    \
  } while (false)
