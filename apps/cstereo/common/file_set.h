// Files that belong together, and the marks by which a later run knows how they were made.
#pragma once

#include <string>
#include <vector>

namespace cstereo {
namespace support {

struct NewFile {
  std::string path, bytes;
  std::string fingerprint;  ///< Of all that decided the bytes. If it is empty, no mark is made.
};

/// Writes all of the files or none, even if Ctrl-C comes in between, and makes their folders. The
/// first appears last, so that after a kill or a crash it vouches for the others. Any thread of a
/// program may call this (see signals.h). Returns why a mark could not be stored, or "".
std::string write_together(const std::vector<NewFile>& files);

/// True if the file is still as write_together() left it with this fingerprint.
bool is_up_to_date(const std::string& path, const std::string& fingerprint);

/// Removes what a program that was killed in write_together() left behind of this file.
void remove_leftovers(const std::string& path);

}  // namespace support
}  // namespace cstereo
