// What `calibrate` writes and prints.
#pragma once

#include <string>

#include "apps/cstereo/common/command_line.h"
#include "cstereo/chessboard.h"

namespace cstereo {
namespace app {

/// Where a rig goes: our file, or a folder of ROS's left.yaml and right.yaml.
class RigOutput {
 public:
  /// Throws, before any work, if the files could not be written or would replace one of `inputs`
  /// or a file of another kind.
  RigOutput(const std::string& path, bool for_ros, const Strings& inputs);

  /// A file that it replaces is kept beside it, as NAME.old1, NAME.old2 and so on.
  void write(const Rig& rig) const;

 private:
  Strings paths_;
};

/// These print to stdout.
void print_fits(const SolvedRig& solved, const Strings& names);
void print_rig(const Rig& rig);

/// The gist of those and the notes, in a few lines, for a rig that was written to `path`.
Strings summary_of(const SolvedRig& solved, const std::string& path);

}  // namespace app
}  // namespace cstereo
