// What `match` is to read and write, settled and checked before any work.
#pragma once

#include <string>
#include <vector>

#include "apps/cstereo/command_line.h"
#include "cstereo/io.h"
#include "cstereo/options.h"

namespace cstereo {
namespace app {

/// A pair and where its results go; an empty path is not wanted. As typed, all may be folders.
struct Job {
  PairFiles inputs;
  std::string map, overlay, confidence;
};

struct JobList {
  bool folders = false;
  std::vector<Job> jobs;
  Words unpaired;  ///< Images that have no partner.
};

/// Expands folders, makes the output folders, and throws unless every output can be written, in a
/// format that holds it, without replacing another output, an image or one of `other_inputs`.
/// `format` is "png", "pfm" or empty.
JobList plan_jobs(const Job& typed, const std::string& format, const Options& options,
                  const Words& other_inputs);

}  // namespace app
}  // namespace cstereo
