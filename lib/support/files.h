// Paths, folders, and files that are written whole or not at all. Failures throw cstereo::Error,
// with the path and the system's reason.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace cstereo {
namespace support {

bool exists(const std::string& path);
bool is_folder(const std::string& path);

/// True for a regular file that is not empty.
bool has_content(const std::string& path);

/// True if both paths exist and lead to one file, through links too.
bool same_file(const std::string& a, const std::string& b);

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

/// A whole file. One longer than `max_bytes` is refused.
std::string read_file(const std::string& path, std::size_t max_bytes);

/// Throws now if write_file(path, ...) could not create the file later. Leaves nothing behind.
void require_writable(const std::string& path);

/// A file that appears under its name only when it is complete. Until commit() it is a hidden
/// sibling, which the destructor removes.
class PendingFile {
 public:
  PendingFile(std::string path, const void* bytes, std::size_t size);
  PendingFile(PendingFile&& other) noexcept;
  PendingFile& operator=(PendingFile&&) = delete;
  ~PendingFile();

  void commit();

 private:
  std::string path_, hidden_;
};

/// Replaces `path` with these bytes, or leaves it as it was.
void write_file(const std::string& path, const void* bytes, std::size_t size);

}  // namespace support
}  // namespace cstereo
