// The files that `match` and `live` can write of a pair. A new one is a row of the table.
#pragma once

#include <map>

#include "cstereo/pipeline.h"
#include "cstereo/view.h"
#include "lib/io/earlier_results.h"

namespace cstereo {
namespace results {

struct OutputKind {
  std::string flag, help;
  std::vector<std::string> formats;  ///< For a folder of them. The first is the default.
  std::string format_flag;           ///< Empty if there is only one.
  unsigned needs;                    ///< Of Frame::Output.
  io::Content content;

  /// Throws unless the path names a format that holds this output.
  void (*require)(const std::string& path, const Options& options);

  /// Any thread may call this.
  std::string (*encode)(const std::string& path, const Frame& frame, const ViewStyle& style);
};

/// For a file that has only one format. Throws OptionError, which names the flag.
void require_extension(const std::string& flag, const std::string& path,
                       const std::string& extension);

/// The map is the first.
const std::vector<OutputKind>& output_kinds();

/// A text for each output that has one, in the order of output_kinds().
using ByOutput = std::map<const OutputKind*, std::string>;

/// The name of a camera's or a video's pair, as in "000012".
std::string padded(std::uint64_t number, std::size_t digits = 6);

/// The paths of one pair's files in `folders`. `formats` are those that were given.
ByOutput files_in(ByOutput folders, const ByOutput& formats, const std::string& name);

/// Keeps an automatic range within what the map's file holds.
void fit_range_to(const ByOutput& files, Pipeline& pipeline);

/// Of Frame::Output.
unsigned needs_of(const ByOutput& outputs);

}  // namespace results
}  // namespace cstereo
