#include "apps/cstereo/match/jobs.h"

#include <sys/stat.h>

#include <set>

#include "lib/support/files.h"

namespace cstereo {
namespace app {
namespace {

Words outputs_of(const Job& job) {
  Words paths;
  for (const std::string& path : {job.map, job.overlay, job.confidence}) {
    if (!path.empty()) paths.push_back(path);
  }
  return paths;
}

// The same for every spelling of a path, whether or not its file exists yet.
std::string identity_of(const std::string& path) {
  struct stat status;
  if (::stat(path.c_str(), &status) == 0) {
    return std::to_string(status.st_dev) + ":" + std::to_string(status.st_ino);
  }
  const std::string folder = support::folder_of(path), name = support::name_of(path);
  if (folder == path) return path;
  return identity_of(folder) + (name.empty() || name == "." ? "" : "/" + name);
}

bool are_folders(const PairFiles& inputs) {
  const bool folders = support::is_folder(inputs.left);
  if (folders == support::is_folder(inputs.right)) return folders;
  const std::string& other = folders ? inputs.right : inputs.left;
  if (!support::exists(other)) throw Error("cannot read " + other + ": No such file or directory");
  throw UsageError("LEFT and RIGHT must be two files or two folders, but only " +
                   (folders ? inputs.left : inputs.right) + " is a folder");
}

void require_output_folder(const std::string& folder, const PairFiles& inputs) {
  const std::string extension = support::extension_of(folder);
  if (!support::is_folder(folder) &&
      (extension == ".png" || extension == ".pfm" || extension == ".jpg")) {
    throw UsageError("with two folders each output is a folder, but " + folder + " names a file");
  }
  if (support::same_file(folder, inputs.left) || support::same_file(folder, inputs.right)) {
    throw UsageError("cannot write into " + folder + ": it holds the input images");
  }
}

JobList expand_folders(const Job& typed, const std::string& map_extension) {
  for (const std::string& folder : outputs_of(typed)) require_output_folder(folder, typed.inputs);
  const PairListing listing = list_pairs(typed.inputs.left, typed.inputs.right);
  JobList list;
  list.folders = true;
  list.unpaired = listing.unpaired;
  for (const PairFiles& pair : listing.pairs) {
    const auto in = [&pair](const std::string& folder, const std::string& extension) {
      return folder.empty() ? "" : support::join(folder, support::stem_of(pair.left) + extension);
    };
    list.jobs.push_back({pair, in(typed.map, map_extension), in(typed.overlay, ".png"),
                         in(typed.confidence, ".png")});
  }
  return list;
}

void require_formats(const Job& job, const std::string& format, const Options& options) {
  if (!format.empty() && support::extension_of(job.map) != "." + format) {
    throw UsageError("--format is " + format + ", but the output is named " + job.map);
  }
  require_disparity_format(job.map, options.min_disparity, options.disparities);
  if (!job.overlay.empty()) require_image_format(job.overlay, CV_8UC3);
  if (!job.confidence.empty()) require_image_format(job.confidence, CV_8UC1);
}

void require_no_clash(const std::vector<Job>& jobs, const Words& other_inputs) {
  std::set<std::string> inputs, outputs;
  for (const std::string& path : other_inputs) inputs.insert(identity_of(path));
  for (const Job& job : jobs) {
    inputs.insert({identity_of(job.inputs.left), identity_of(job.inputs.right)});
  }
  for (const Job& job : jobs) {
    for (const std::string& path : outputs_of(job)) {
      const std::string identity = identity_of(path);
      if (inputs.count(identity)) throw UsageError("cannot write " + path + ": it is an input");
      if (!outputs.insert(identity).second) throw UsageError("two outputs would both be " + path);
    }
  }
}

// The first job's files speak for their folders, so a long recording needs no trial for each pair.
void require_writable(const std::vector<Job>& jobs) {
  for (const Job& job : jobs) {
    for (const std::string& path : outputs_of(job)) {
      if (&job == &jobs.front() || support::exists(path)) support::require_writable(path);
    }
  }
}

}  // namespace

JobList plan_jobs(const Job& typed, const std::string& format, const Options& options,
                  const Words& other_inputs) {
  if (!format.empty() && format != "png" && format != "pfm") {
    throw UsageError("--format is '" + format + "', but must be png or pfm");
  }
  JobList list;
  if (are_folders(typed.inputs)) {
    list = expand_folders(typed, format.empty() ? ".png" : "." + format);
  } else {
    list.jobs.push_back(typed);
  }
  require_formats(list.jobs.front(), format, options);
  require_no_clash(list.jobs, other_inputs);
  if (list.folders) {
    for (const std::string& folder : outputs_of(typed)) support::make_folders(folder);
  }
  require_writable(list.jobs);
  return list;
}

}  // namespace app
}  // namespace cstereo
