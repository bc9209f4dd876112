// cstereo match: images, folders, a data set or a video to disparity maps.
#include <malloc.h>

#include "apps/cstereo/common/option_flags.h"
#include "apps/cstereo/match/batch.h"
#include "apps/cstereo/match/fingerprint.h"
#include "apps/cstereo/match/inputs.h"
#include "apps/cstereo/match/video.h"
#include "lib/io/files.h"

namespace cstereo {
namespace app {
namespace {

constexpr char kNoTimes[] =
    "--times is for a video, a recording, or a data set with EuRoC's or KITTI's files of times, "
    "but "
    "these images have no times";

struct Request {
  Job typed;
  ByOutput formats;
  Selection selection;
  std::string times;
  bool no_calibration = false;
};

void declare(CommandLine& line, Request& request) {
  for (const OutputKind& kind : output_kinds()) {
    line.add(kind.flag, "FILE", kind.help,
             [&](const std::string& path) { request.typed.outputs[&kind] = path; });
    declare_format(line, kind, request.formats);
  }
  line.add("times", "FILE", "for a video or a data set: each pair's times, as .csv",
           &request.times);
  request.typed.framing.declare(line);
  Selection& selection = request.selection;
  line.add("shard", "K/N", "match only the Kth of N parts of the folders",
           [&](const std::string& text) { parse_shard(text, selection); });
  line.add("resume", "", "keep results that are up to date (the default)",
           [&](const std::string&) { selection.resume = true; });
  line.add("no-resume", "", "match every pair again",
           [&](const std::string&) { selection.resume = false; });
  line.add_switch("no-calibration", "ignore a data set's own calibration", &request.no_calibration);
}

// Each pair needs the megabytes that the last one freed. glibc would hand them back to the system
// in between, and every page would fault again.
void keep_freed_memory() {
#ifdef M_MMAP_THRESHOLD
  constexpr int kLargestBlock = (4 << 20) * sizeof(long);  // The most that glibc accepts.
  ::mallopt(M_MMAP_THRESHOLD, kLargestBlock);
  ::mallopt(M_TRIM_THRESHOLD, 4 * kLargestBlock);
#endif
}

void match_one(const Job& job, PairMatcher& matcher, const OptionFlags& flags) {
  matcher.submit(job, read_unless_large(job));
  flags.save_config();
  if (!job.in_one_file && support::same_file(job.inputs.left, job.inputs.right)) {
    report("warning: LEFT and RIGHT are the same file");
  }
  const Frame frame = matcher.receive(job);
  write_results(job, frame, fitted_to(frame.disparity, style_for(frame)), "");
}

std::string counted(std::size_t count, const char* noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

void report_layouts(const DataSet& set, bool own_calibration) {
  // By layout, and by whether they have a calibration.
  std::map<std::pair<std::string, bool>, std::vector<const DataSet::Sequence*>> groups;
  for (const DataSet::Pair& pair : set.pairs) {
    const bool calibrated = own_calibration && !pair.sequence->calibration.empty();
    groups[{pair.sequence->layout, calibrated}].push_back(pair.sequence.get());
  }
  for (const auto& group : groups) {
    const std::string remark =
        group.first.second
            ? ", and using the data set's own calibration, first " + group.second[0]->calibration[0]
            : ", with no calibration, so they must be rectified already";
    report("found " + counted(group.second.size(), "pair") + " in " + group.first.first +
           (own_calibration ? remark : ""));
  }
}

void warn_of_unused_sensor_file(const DataSet& set) {
  const std::string camera = support::folder_of(support::resolved(set.folders.front()));
  if (!support::exists(support::join(camera, "sensor.yaml"))) return;
  report("two folders are matched without their sensor.yaml; to use it, give " +
         support::folder_of(camera) + " alone");
}

}  // namespace

int run_match(const Strings& arguments) {
  CommandLine line(
      "match LEFT RIGHT -o OUT [options]\n       cstereo match BOTH -o OUT [options]",
      "Computes the left image's disparity. LEFT and RIGHT are two images, two folders\n"
      "of them or two videos. BOTH is a side-by-side image, a folder of them, a video,\n"
      "a recording, or a folder in KITTI's, Middlebury's or EuRoC's layout. For folders\n"
      "and videos, OUT and the other outputs are folders too, and a rerun matches only\n"
      "the pairs whose results are missing or out of date.");
  Request request;
  declare(line, request);
  const OptionFlags flags(line);
  const CalibrationFlags calibration(line);
  const Strings inputs = line.parse(arguments);
  if (inputs.empty() || inputs.size() > 2) {
    throw UsageError("match needs two paths, LEFT and RIGHT, or one that holds both, but got " +
                     std::to_string(inputs.size()));
  }
  if (inputs.front().empty() || inputs.back().empty()) throw UsageError("a path is empty");
  Job& typed = request.typed;
  if (!typed.outputs.count(&output_kinds().front())) {
    throw UsageError("match needs -o OUT, the place for the map");
  }
  const Options options = flags.options();
  flags.require_saving_possible();
  const CalibrationHints& hints = calibration.hints;
  const InputKind kind = kind_of(inputs, typed.framing, hints);
  const bool is_data_set = kind == InputKind::DataSet;
  typed.inputs = {inputs.front(), inputs.back()};
  typed.in_one_file = inputs.size() == 1 && !is_data_set;
  if (!request.times.empty() && kind == InputKind::Images) {
    throw UsageError(kNoTimes);
  }
  if (request.selection.shards > 1 && (kind == InputKind::Images || kind == InputKind::Videos)) {
    throw UsageError("--shard is for folders, but this is one pair or a video");
  }

  keep_freed_memory();
  const bool uncalibrated = !calibration.given() && !request.no_calibration;
  const bool own = is_data_set && uncalibrated;
  PairMatcher matcher(options, own ? nullptr : calibration.load(),
                      own ? &calibration.hints : nullptr);
  if (!own) matcher.enter(typed);
  Strings other_inputs = calibration.files();
  if (!options.mask.empty()) other_inputs.push_back(options.mask);
  if (!flags.config_path().empty()) other_inputs.push_back(flags.config_path());

  if (kind == InputKind::Videos) {
    const JobOfPair job_of = [&](const std::string& name) {
      Job job = job_in_folders(typed, request.formats, name);
      check_jobs({job}, request.formats, options, other_inputs);
      return job;
    };
    job_of(results::padded(0));
    for (const auto& output : typed.outputs) support::require_folder_possible(output.second);
    results::TimesFile times(request.times);
    match_video(job_of, run_fingerprint(options, calibration, false), request.selection.resume,
                matcher, times);
    flags.save_config();
    return 0;
  }
  if (kind == InputKind::Images) {
    check_jobs({typed}, request.formats, options, other_inputs);
    for (const auto& output : typed.outputs) support::require_writable(output.second);
    match_one(typed, matcher, flags);
    return 0;
  }

  DataSet set = is_data_set ? list_data_set(inputs[0], hints.left_camera, hints.right_camera)
                : typed.in_one_file ? list_stereo_images(inputs[0])
                                    : list_two_folders(inputs[0], inputs[1]);
  const std::vector<Job> jobs = jobs_for(set, typed, request.formats);
  check_jobs(jobs, request.formats, options, other_inputs);
  const std::vector<PairTime> times =
      request.times.empty() ? std::vector<PairTime>() : read_times(set);
  if (!request.times.empty() && times.empty()) throw UsageError(kNoTimes);
  results::TimesFile times_file(request.selection.shard == 1 ? request.times : "");
  if (is_data_set) report_layouts(set, own);
  if (inputs.size() == 2 && uncalibrated) warn_of_unused_sensor_file(set);
  // Of several calibrations, a bad one costs only its own pairs.
  if (jobs.front().sequence == jobs.back().sequence) {
    matcher.enter(jobs.front());
    matcher.take_size_from(jobs.front());
  }
  const TaskList tasks = select_tasks(
      jobs, request.selection, run_fingerprint(options, calibration, own), matcher.remembers());
  flags.save_config();
  for (std::size_t i = 0; i < times.size(); ++i) {
    times_file.add(set.pairs[i].name, times[i].time_ns, times[i].capture_time_ns);
  }
  if (!set.ignored.empty()) {
    report("ignored " + counted(set.ignored.size(), "file") +
           " not named as images of a pair, first " + set.ignored.front());
  }
  if (request.selection.shard != 1) set.problems.clear();
  for (const std::string& problem : set.problems) report("skipped " + problem);
  return match_all(jobs, tasks, matcher, options.threads) && set.problems.empty() ? 0 : 1;
}

}  // namespace app
}  // namespace cstereo
