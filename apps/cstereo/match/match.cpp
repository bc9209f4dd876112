// cstereo match: two files, or two folders, to disparity maps.
#include "apps/cstereo/commands.h"
#include "apps/cstereo/match/batch.h"
#include "apps/cstereo/matcher_flags.h"

namespace cstereo {
namespace app {
namespace {

void match_one(const Job& job, PairMatcher& matcher) {
  Matched matched = matcher.match(job, read_pair(job.inputs));
  if (!job.overlay.empty()) matched.style = fitted_to(matched.map, matched.style);
  publish(encode(job, matched));
}

}  // namespace

int run_match(const Words& words) {
  CommandLine line("match LEFT RIGHT -o OUT [options]",
                   "Computes the left image's disparity. LEFT and RIGHT are two images, or two\n"
                   "folders of them; then OUT and the other outputs are folders too.");
  Job typed;
  std::string format;
  ViewStyle style;
  line.add("output,o", "OUT", "the map: .png (16-bit, disparity x 256) or .pfm", &typed.map);
  line.add("format", "png|pfm", "the format of the maps in a folder (png)", &format);
  line.add("overlay", "FILE", "a picture of the map over the left image", &typed.overlay);
  line.add("opacity", "X", "of the overlay's colours, 0 to 1 (0.6)",
           [&style](const std::string& text) {
             style.opacity = parse_real("--opacity", text);
             if (style.opacity >= 0 && style.opacity <= 1) return;
             throw UsageError("--opacity is " + text + ", but must be 0 to 1");
           });
  line.add("confidence", "FILE", "an 8-bit image: 0 is a guess, 255 is sure", &typed.confidence);
  const MatcherFlags matcher_flags(line);
  HealthFlags health(line);
  CalibrationFlags calibration(line);

  const Words inputs = line.parse(words);
  if (inputs.size() != 2) {
    throw UsageError("match needs two paths, LEFT and RIGHT, but got " +
                     std::to_string(inputs.size()));
  }
  if (typed.map.empty()) throw UsageError("match needs -o OUT, the place for the map");
  typed.inputs = {inputs[0], inputs[1]};
  const Options options = matcher_flags.options();
  calibration.load();
  const JobList list = plan_jobs(typed, format, options, calibration.paths());
  matcher_flags.save_config();

  PairMatcher matcher(options, style, calibration, health);
  if (list.folders) return match_all(list, matcher, options.threads) ? 0 : 1;
  match_one(list.jobs.front(), matcher);
  return 0;
}

}  // namespace app
}  // namespace cstereo
