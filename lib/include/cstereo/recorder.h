// Saves captured pairs so that a Capture replays them to the same maps.
#pragma once

#include <memory>
#include <string>

#include "cstereo/api.h"
#include "cstereo/capture.h"

namespace cstereo {

/// Writes a recording: one uncompressed PGM or PPM image after another, each a side-by-side pair
/// with its times in a comment (docs/live.md). It keeps every sample that a Matcher reads,
/// which of a YUV frame is the luma. There is no index or trailer, so the file is valid after every
/// pair, and one that is cut short replays up to its last whole pair. Failures throw Error.
class CSTEREO_API Recorder {
 public:
  /// Refuses a file that holds anything: a recording cannot be made again. The file is created with
  /// the first pair.
  explicit Recorder(const std::string& path);
  ~Recorder();

  void write(const CapturedPair& pair);

  /// Waits until the pairs are on the disk.
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Whether a file is a recording of any version, by its content.
CSTEREO_API bool is_recording(const std::string& path);

}  // namespace cstereo
