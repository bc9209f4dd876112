#include "apps/cstereo/match/video.h"

#include <chrono>
#include <deque>
#include <future>

#include "apps/cstereo/common/file_set.h"
#include "apps/cstereo/match/fingerprint.h"
#include "lib/base/strings.h"
#include "lib/pipeline/overlay/scene_range.h"

namespace cstereo {
namespace app {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kMostWriters = 4;
constexpr std::chrono::seconds kBetweenLines(5);

Capture open(const Job& job) {
  CaptureOptions options;
  options.sources = {job.inputs.left};
  if (!job.in_one_file) options.sources.push_back(job.inputs.right);
  job.framing.apply_to(options);
  options.on_notice = report;
  return Capture(options);
}

std::string losses(const CaptureCounts& counts) {
  return (counts.unpaired > 0 ? "; frames without a partner: " + std::to_string(counts.unpaired)
                              : "") +
         (counts.damaged > 0 ? "; damaged frames: " + std::to_string(counts.damaged) : "");
}

}  // namespace

void match_video(const JobOfPair& job_of, const std::string& of_run, bool resume,
                 PairMatcher& matcher, results::TimesFile& times) {
  const Job first = job_of(results::padded(0));
  const std::string of_video = pair_fingerprint(of_run, first);
  Capture capture = open(first);
  std::deque<std::future<void>> writing;  // Their destructors wait for the threads.
  const Clock::time_point start = Clock::now();
  Clock::time_point told = start;
  std::uint64_t number = 0, kept = 0;
  paint::SceneRange scene;
  for (CapturedPair pair; capture.read(pair); ++number) {
    const std::string name = results::padded(number);
    const Job job = job_of(name);
    const std::string fingerprint = of_video.empty() ? "" : of_video + name;
    for (const auto& output : job.outputs) support::remove_leftovers(output.second);
    const bool keep = resume && has_results(job, fingerprint);
    // Later overlays depend on such a pair's map, even if its own results are kept.
    const bool sets_colours = job.has_overlay() && scene.next_frame();
    matcher.submit(job, capture.timed(pair), keep && !sets_colours);
    const Frame frame = matcher.receive(job);
    if (sets_colours) scene.look_at(frame.disparity);
    times.add(number, frame);
    kept += keep;
    if (!keep) {
      const ViewStyle style = scene.range().applied_to(style_for(frame));
      writing.push_back(
          std::async(std::launch::async, write_results, job, frame, style, fingerprint));
    }
    for (; writing.size() > kMostWriters; writing.pop_front()) writing.front().get();
    if (Clock::now() > told + kBetweenLines) {
      told = Clock::now();
      report(std::to_string(number + 1) + " pairs so far");
    }
  }
  for (std::future<void>& written : writing) written.get();
  for (const auto& output : first.outputs) {
    const std::string moved = io::set_aside_later(output.second, output.first->content, number);
    if (!moved.empty()) report(moved);
  }
  const double elapsed_s = std::chrono::duration<double>(Clock::now() - start).count();
  report("matched " + std::to_string(number - kept) +
         (number - kept == 1 ? " pair in " : " pairs in ") + text::fixed(elapsed_s, 1) + " s" +
         (kept > 0 ? ", and kept " + std::to_string(kept) : "") + losses(capture.counts()));
}

}  // namespace app
}  // namespace cstereo
