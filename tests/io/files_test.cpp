#include "lib/io/files.h"

#include <sys/stat.h>
#include <sys/wait.h>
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
  for (const char* name : {"f10", "f9", "f009x", ".hidden", "é", "e"}) folder.write(name, "");
  EXPECT_EQ(list_folder(folder.path()), (std::vector<std::string>{"e", "f9", "f009x", "f10", "é"}));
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

TEST(Files, AWriterRemovesWhatADeadOneLeftAndSparesALiveOne) {
  const test::TempFolder folder;
  const std::string path = folder.write("sub/map", "old");
  ASSERT_EQ(::chmod(path.c_str(), 0600), 0);
  if (::fork() == 0) {
    const PendingFile killed(path, "half", 4);
    ::_exit(0);
  }
  ::wait(nullptr);
  {
    PendingFile slow(path, "slow", 4);
    remove_abandoned(path);
    write_file(path, "quick", 5);
    EXPECT_EQ(test::contents_of(path), "quick");
    slow.commit();
  }
  EXPECT_EQ(test::contents_of(path), "slow");
  struct stat status;
  ASSERT_EQ(::stat(path.c_str(), &status), 0);
  EXPECT_EQ(status.st_mode & 0777, 0600U);
  ASSERT_EQ(::unlink(path.c_str()), 0);
  EXPECT_EQ(::rmdir((folder / "sub").c_str()), 0) << "a hidden file was left behind";
}

TEST(Files, EverySpellingOfAPathHasOneIdentity) {
  const test::TempFolder folder;
  folder.write("a/b/file", "");
  ASSERT_EQ(::symlink("a/b", (folder / "link").c_str()), 0);
  for (const char* name : {"file", "missing", "missing/too"}) {
    for (const char* way : {"link/", "link/../b/", "new/../link/./", "a/new/new//../../b/"}) {
      EXPECT_EQ(identity_of(folder / way + name), identity_of(folder / "a/b/" + name)) << way;
    }
  }
  EXPECT_NE(identity_of(folder / "link/../file"), identity_of(folder / "file"));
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
