// What a command does about the files that are already where its results go.
#pragma once

#include <cstdint>
#include <string>

namespace cstereo {
namespace io {

/// What a path is to hold. A map and a depth image cannot be told apart.
enum class Content {
  Map,     ///< 16-bit grey, or floats.
  Grey,    ///< 8 bits.
  Colour,  ///< 8 bits.
  Cloud,
  Scan,
  Times,
  Volume,
  Board,  ///< The PDF of a board to print.
};

/// Throws OptionError if the file exists and holds something else: a photograph in the place of a
/// map, say, or another table in that of a scan.
void require_replaceable(const std::string& path, Content content);

/// After a run that wrote `pairs` numbered files, of which `first` is one. A longer run's would
/// pass for its last, so they are moved into a new folder. Returns a sentence that says so, or "".
std::string set_aside_later(const std::string& first, Content content, std::uint64_t pairs);

}  // namespace io
}  // namespace cstereo
