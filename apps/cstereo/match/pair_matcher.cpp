#include "apps/cstereo/match/pair_matcher.h"

#include <algorithm>
#include <atomic>
#include <future>

#include "apps/cstereo/common/file_set.h"
#include "apps/cstereo/common/option_flags.h"
#include "apps/cstereo/match/inputs.h"
#include "cstereo/opencv.h"
#include "lib/io/files.h"

namespace cstereo {
namespace app {
namespace {

// A file is read again for its orientation, so after this many pairs only one in as many is.
constexpr std::size_t kOrientationInterval = 32;

// True if it warned. A pipe cannot be read a second time.
bool warn_of_orientation(const std::string& path) {
  const int orientation = support::has_content(path) ? read_orientation(path) : 1;
  if (orientation == 1) return false;
  report("warning: " + path + " is tagged to be shown turned or mirrored (EXIF orientation " +
         std::to_string(orientation) +
         "), but is matched as stored, which is what a calibration "
         "describes; to match it as shown, turn its pixels first (mogrify -auto-orient)");
  return true;
}

// The flag tells a map from an overlay of the same pair.
std::string fingerprint_of(const OutputKind& kind, const std::string& of_pair) {
  return of_pair.empty() ? "" : of_pair + " " + kind.flag;
}

}  // namespace

void PairMatcher::enter(const Job& job) {
  if (job.sequence && job.sequence == sequence_) return;
  sequence_.reset();
  has_rig_ = false;
  if (own_hints_) {
    CalibrationHints hints = *own_hints_;
    hints.left_camera = job.sequence->left_camera;
    hints.right_camera = job.sequence->right_camera;
    const Strings& paths = job.sequence->calibration;
    calibration_ = paths.empty() ? nullptr : std::make_shared<Calibration>(paths, hints);
  }
  require_metric_for(job.outputs, calibration_.get());
  require_metric_for(options_, calibration_.get());
  sequence_ = job.sequence;
}

void PairMatcher::take_size_from(const Job& job) {
  if (!calibration_ || calibration_->rigs()[0].width != 0) return;
  if (!support::has_content(job.inputs.left)) return;  // A pipe cannot be read a second time.
  try {
    const cv::Size size = size_of_images(job);
    Notes notes;
    (*calibration_)(size.width, size.height, &notes);
  } catch (const Error&) {  // It is named when its turn comes.
  }
}

void PairMatcher::submit(const Job& job, ImagePair images, bool replay) {
  const bool sampled = pairs_ < kOrientationInterval || pairs_ % kOrientationInterval == 0;
  ++pairs_;
  // First, because it may explain why the calibration does not fit.
  if (sampled && !told_of_orientation_) {
    told_of_orientation_ =
        warn_of_orientation(job.inputs.left) || warn_of_orientation(job.inputs.right);
  }
  enter(job);
  start(job);
  if (images.left.empty()) {
    const cv::Size size = size_of_images(job);
    pipeline_->prepare(size.width, size.height);
    images = read_images(job);
  }
  // Only with the temporal filter is the ground steadied, so that other results stand alone.
  TimedPair pair(input_of(images.left), input_of(images.right), 0,
                 after_gap_ || !options_.temporal);
  pair.origin = TimedPair::Origin::Stills;
  submit(job, pair, replay);
}

void PairMatcher::submit(const Job& job, const TimedPair& pair, bool replay) {
  start(job);
  unsigned wanted = results::needs_of(job.outputs) | (options_.show_scan ? Frame::kScan : 0U);
  const bool steadies_ground = options_.temporal || pair.origin == TimedPair::Origin::Video;
  if (replay) wanted = steadies_ground && (wanted & Frame::kScan) != 0 ? Frame::kGround : 0U;
  pipeline_->submit(pair, wanted);
  after_gap_ = false;
}

Frame PairMatcher::receive(const Job& job) {
  Frame frame = pipeline_->receive();
  report_notices(frame.notices, job.inputs.left + ": ");
  return frame;
}

void PairMatcher::start(const Job& job) {
  if (!pipeline_) {
    pipeline_.reset(new Pipeline(options_, Pipeline::Mode::Offline, read_mask));
    results::fit_range_to(job.outputs, *pipeline_);
  }
  if (!has_rig_) pipeline_->set_rig(calibration_ ? *calibration_ : Pipeline::RigForSize());
  has_rig_ = true;
}

void write_results(const Job& job, const Frame& frame, const ViewStyle& style,
                   const std::string& fingerprint) {
  std::vector<std::future<support::NewFile>> encoding;
  for (const auto& output : job.outputs) {
    const std::launch when =
        encoding.empty() ? std::launch::deferred : std::launch::async | std::launch::deferred;
    encoding.push_back(std::async(when, [&]() -> support::NewFile {
      return {output.second, output.first->encode(output.second, frame, style),
              fingerprint_of(*output.first, fingerprint)};
    }));
  }
  std::vector<support::NewFile> files;
  files.reserve(encoding.size());
  for (std::future<support::NewFile>& file : encoding) files.push_back(file.get());
  static std::atomic<bool> warned(false);
  const std::string unmarked = support::write_together(files);
  if (!unmarked.empty() && !warned.exchange(true)) report("warning: cannot resume: " + unmarked);
}

bool has_results(const Job& job, const std::string& fingerprint) {
  return std::all_of(
      job.outputs.begin(), job.outputs.end(), [&](const ByOutput::value_type& output) {
        return support::is_up_to_date(output.second, fingerprint_of(*output.first, fingerprint));
      });
}

}  // namespace app
}  // namespace cstereo
