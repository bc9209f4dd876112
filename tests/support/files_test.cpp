#include "lib/support/files.h"

#include <unistd.h>

#include "tests/common/environment.h"

namespace cstereo {
namespace support {
namespace {

using test::contains;
using test::error_of;

TEST(Files, SplitsPaths) {
  EXPECT_EQ(folder_of("a.b/c.tar.PNG"), "a.b");
  EXPECT_EQ(folder_of("/c"), "/");
  EXPECT_EQ(folder_of("c"), ".");
  EXPECT_EQ(stem_of("a.b/c.tar.PNG"), "c.tar");
  EXPECT_EQ(extension_of("a.b/c.tar.PNG"), ".png");
  EXPECT_EQ(extension_of("a.b/c"), "");
}

TEST(Files, ListsNumbersByValueAndSkipsHiddenNames) {
  const test::TempFolder folder;
  for (const char* name : {"f10", "f9", "f009x", ".hidden", "e"}) folder.write(name, "");
  EXPECT_EQ(list_folder(folder.path()), (std::vector<std::string>{"e", "f9", "f009x", "f10"}));
}

TEST(Files, APendingFileReplacesNothingUntilCommitted) {
  const test::TempFolder folder;
  const std::string path = folder.write("sub/map", "old");
  { const PendingFile dropped(path, "new", 3); }
  EXPECT_EQ(test::contents_of(path), "old");
  PendingFile(path, "new", 3).commit();
  EXPECT_EQ(test::contents_of(path), "new");
  ASSERT_EQ(::unlink(path.c_str()), 0);
  EXPECT_EQ(::rmdir((folder / "sub").c_str()), 0) << "a hidden file was left behind";
}

TEST(Files, ErrorsNameThePathAndTheCause) {
  const test::TempFolder folder;
  const std::string file = folder.write("five", "12345");
  EXPECT_TRUE(contains(error_of([&] { read_file(file, 4); }), "larger than the limit of 4"));
  EXPECT_TRUE(contains(error_of([&] { read_file(folder / "none", 4); }), "none: No such file"));
  EXPECT_TRUE(contains(error_of([&] { require_writable(folder / "a/b"); }), "a/b: No such file"));
  EXPECT_TRUE(contains(error_of([&] { require_writable(folder.path()); }), "not a regular file"));
}

}  // namespace
}  // namespace support
}  // namespace cstereo
