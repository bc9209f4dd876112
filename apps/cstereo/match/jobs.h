// What `match` is to read and write, all checked before any work.
#pragma once

#include "apps/cstereo/common/frame_flags.h"
#include "apps/cstereo/common/output_flags.h"
#include "cstereo/data_set.h"

namespace cstereo {
namespace app {

/// A pair and where its results go. As typed, all may be folders, and there is no sequence.
struct Job {
  PairFiles inputs;
  ByOutput outputs;
  std::shared_ptr<const DataSet::Sequence> sequence;
  bool in_one_file = false;  ///< Then both inputs are that file.
  Framing framing;

  bool has_overlay() const;
};

/// `typed`, with its outputs in the folders that it names. Throws if one is named as a file.
Job job_in_folders(const Job& typed, const ByOutput& formats, const std::string& name);

/// A job for each pair, with its outputs in the `typed` folders. `formats` are those that were
/// given.
std::vector<Job> jobs_for(const DataSet& set, const Job& typed, const ByOutput& formats);

/// Throws unless every output has a format that holds it, and replaces no other output, no image or
/// calibration, no file of another kind, and none of `other_inputs`.
void check_jobs(const std::vector<Job>& jobs, const ByOutput& formats, const Options& options,
                const Strings& other_inputs);

}  // namespace app
}  // namespace cstereo
