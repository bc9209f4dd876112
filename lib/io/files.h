// Paths, folders, and files that are written whole or not at all. Failures throw cstereo::Error,
// with the path and the system's reason.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cstereo/error.h"

namespace cstereo {
namespace support {

/// The disk or the user's quota is full, so that further writes are of no use.
class DiskFull : public Error {
 public:
  using Error::Error;
};

/// Throws "cannot VERB PATH: reason" for the errno `code`.
[[noreturn]] void fail_to(const char* verb, const std::string& path, int code);

bool exists(const std::string& path);
bool is_folder(const std::string& path);

/// True for a regular file that is not empty.
bool has_content(const std::string& path);

/// True if both paths exist and lead to one file, through links too.
bool same_file(const std::string& a, const std::string& b);

/// The absolute path without links, "." or "..", as it will be once its missing folders are made.
std::string resolved(const std::string& path);

/// The same for every spelling of a path and for every link to its file, which need not exist yet.
std::string identity_of(const std::string& path);

std::string join(const std::string& folder, const std::string& name);
std::string folder_of(const std::string& path);     ///< "a/b.png" gives "a"; "b.png" gives ".".
std::string name_of(const std::string& path);       ///< "a/b.png" gives "b.png".
std::string stem_of(const std::string& path);       ///< "a/b.png" gives "b".
std::string extension_of(const std::string& path);  ///< "a/b.PNG" gives ".png".

/// Orders runs of digits by value, so that "2.png" comes before "10.png".
bool natural_less(const std::string& a, const std::string& b);

/// The names in a folder, hidden ones left out, in natural order.
std::vector<std::string> list_folder(const std::string& folder);

/// Makes a folder and its missing parents.
void make_folders(const std::string& folder);

/// Throws now if make_folders(folder), or writing into it, would be refused later. Makes nothing.
void require_folder_possible(const std::string& folder);

/// A whole file. One longer than `max_bytes` is refused.
std::string read_file(const std::string& path, std::size_t max_bytes);

/// Throws now if write_file(path, ...) could not create the file later. Leaves nothing behind.
void require_writable(const std::string& path);

/// A file that appears under its name only when it is complete. Until commit() it is a hidden
/// sibling, which the destructor removes. If the program is killed first, the next PendingFile for
/// the same path removes it.
class PendingFile {
 public:
  PendingFile(std::string path, const void* bytes, std::size_t size);
  PendingFile(PendingFile&& other) noexcept;
  PendingFile& operator=(PendingFile&&) = delete;
  ~PendingFile();

  /// Waits until the bytes are on the disk, so that not even a power cut after commit() leaves a
  /// part of them. That takes milliseconds, and more on a memory card.
  void flush();

  void commit();

  /// Open until the destructor, and of this very file even if another has since taken its name.
  int descriptor() const { return file_; }

 private:
  void discard();

  std::string path_, hidden_;
  int file_ = -1;
};

/// Removes what a killed PendingFile for `path` left behind, if anything.
void remove_abandoned(const std::string& path);

/// Replaces `path` with these bytes, or leaves it as it was.
void write_file(const std::string& path, const void* bytes, std::size_t size);

}  // namespace support
}  // namespace cstereo
