// When the pairs of a camera, a video or a data set were taken.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>

#include "cstereo/pipeline.h"

namespace cstereo {
namespace results {

/// A CSV file with a row for each pair. It is valid after every row.
class TimesFile {
 public:
  /// Throws now if the file could not be written. It is created, or replaced, with the first row.
  /// With an empty path there is no file.
  explicit TimesFile(std::string path);

  /// `pair` is the name of its results. A `capture_time_ns` of 0 is unknown.
  void add(const std::string& pair, std::int64_t time_ns, std::int64_t capture_time_ns);

  /// For a pair that is known by its number.
  void add(std::uint64_t number, const Frame& frame);

 private:
  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

}  // namespace results
}  // namespace cstereo
