#include "apps/cstereo/match/jobs.h"

#include <algorithm>
#include <set>

#include "lib/io/files.h"

namespace cstereo {
namespace app {
namespace {

using support::identity_of;

void require_folder_name(const std::string& folder) {
  static const std::set<std::string> kOfFiles = {".png", ".pfm", ".jpg", ".ply",
                                                 ".pcd", ".npy", ".csv"};
  if (kOfFiles.count(support::extension_of(folder)) == 0 || support::is_folder(folder)) return;
  throw UsageError("with folders or a video as input each output is a folder, but " + folder +
                   " names a file");
}

void require_apart(const std::vector<Job>& jobs, const Strings& input_folders) {
  std::set<std::string> taken, folders;
  for (const std::string& folder : input_folders) taken.insert(identity_of(folder));
  for (const Job& job : jobs) {
    for (const auto& output : job.outputs) folders.insert(support::folder_of(output.second));
  }
  for (const std::string& folder : folders) {
    if (taken.count(identity_of(folder)) == 0) continue;
    throw UsageError("cannot write into " + folder + ": it holds the input images, or their truth");
  }
}

void require_no_clash(const std::vector<Job>& jobs, const Strings& other_inputs) {
  std::set<std::string> inputs, outputs;
  for (const std::string& path : other_inputs) inputs.insert(identity_of(path));
  for (const Job& job : jobs) {
    inputs.insert({identity_of(job.inputs.left), identity_of(job.inputs.right)});
    if (!job.sequence) continue;
    for (const std::string& path : job.sequence->calibration) inputs.insert(identity_of(path));
  }
  for (const Job& job : jobs) {
    for (const auto& output : job.outputs) {
      const std::string &path = output.second, identity = identity_of(path);
      if (inputs.count(identity)) throw UsageError("cannot write " + path + ": it is an input");
      if (!outputs.insert(identity).second) throw UsageError("two outputs would both be " + path);
      io::require_replaceable(path, output.first->content);
    }
  }
}

}  // namespace

bool Job::has_overlay() const {
  return std::any_of(outputs.begin(), outputs.end(), [](const ByOutput::value_type& output) {
    return output.first->flag == "overlay";
  });
}

Job job_in_folders(const Job& typed, const ByOutput& formats, const std::string& name) {
  for (const auto& output : typed.outputs) require_folder_name(output.second);
  Job job = typed;
  job.outputs = results::files_in(typed.outputs, formats, name);
  return job;
}

std::vector<Job> jobs_for(const DataSet& set, const Job& typed, const ByOutput& formats) {
  std::vector<Job> jobs;
  for (const DataSet::Pair& pair : set.pairs) {
    jobs.push_back(job_in_folders(typed, formats, pair.name));
    jobs.back().inputs = pair.files;
    jobs.back().sequence = pair.sequence;
  }
  require_apart(jobs, set.folders);
  return jobs;
}

void check_jobs(const std::vector<Job>& jobs, const ByOutput& formats, const Options& options,
                const Strings& other_inputs) {
  for (const auto& output : jobs.front().outputs) {
    const OutputKind* kind = output.first;
    if (formats.count(kind) && support::extension_of(output.second) != "." + formats.at(kind)) {
      throw UsageError("--" + kind->format_flag + " is " + formats.at(kind) +
                       ", but the output is named " + output.second);
    }
    kind->require(output.second, options);
  }
  require_no_clash(jobs, other_inputs);
}

}  // namespace app
}  // namespace cstereo
