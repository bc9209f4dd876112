#include "lib/pipeline/rectifier.h"

#include <cmath>

#include "lib/base/image_checks.h"
#include "lib/base/strings.h"

namespace cstereo {
namespace pipeline {
namespace {

// Measuring holds up the matching, and a camera may show nothing for a long time.
constexpr unsigned kRetryEvery = 16;

// A smaller offset is within the measurement's error.
constexpr double kLeastCorrectionPx = 0.1;

void require_size(const char* what, int width, int height, int rig_width, int rig_height) {
  if (width == rig_width && height == rig_height) return;
  throw Error(std::string(what) + " are " + size_text(width, height) + ", but the rig is for " +
              size_text(rig_width, rig_height));
}

Rectification sized(Rectification rectification, int width, int height) {
  if (const RectifyMaps* maps = rectification.maps.get()) {
    require_size("the images", width, height, maps->source_width, maps->source_height);
    width = maps->left.width();
    height = maps->left.height();
  }
  RectifiedGeometry& geometry = rectification.view.geometry;
  if (geometry.width != 0) {
    require_size(rectification.maps ? "the maps" : "the images", width, height, geometry.width,
                 geometry.height);
  }
  geometry.width = width;
  geometry.height = height;
  return rectification;
}

// Self-calibration does all that this correction does, so it takes its place if it is asked for.
bool corrects_rows(const Options& options) {
  return options.correct_rows && options.self_calibrate != Switch::On;
}

}  // namespace

// A matcher that searches one pixel does nothing but convert and rectify.
RectifiedPair rectify_pair(const TimedPair& pair, const Rectification& rectification,
                           const Options& options) {
  Options converter = options;
  if (pair.left.memory == Memory::Host && pair.right.memory == Memory::Host) {
    converter.backend = Backend::Cpu;
  }
  converter.roi = Rect(0, 0, 1, 1);
  converter.rectification = rectification.maps;
  const Image<std::uint8_t> blank(rectification.geometry().width, rectification.geometry().height);
  RectifiedPair grey = {blank, blank};
  Outputs outputs;
  outputs.left = grey.left;
  outputs.right = grey.right;
  Matcher(converter).compute(pair.left, pair.right, outputs);
  return grey;
}

Rectifier::Entry& Rectifier::entry_for(int width, int height, Notices& notices) {
  const std::pair<int, int> size(width, height);
  const auto found = by_size_.find(size);
  if (found != by_size_.end()) return found->second;
  check_size("the image", width, height);
  std::vector<std::string> notes;
  Entry entry;
  entry.rig = rig_for_ ? std::make_shared<const Rig>(rig_for_(width, height, &notes)) : ready_rig_;
  entry.calibrated = entry.corrected =
      sized(rig_for_ ? rectify(*entry.rig) : ready_, width, height);
  // A note opens with its file's name. A data set may have hundreds of files with the same note.
  for (const std::string& note : notes) notices.add_once(note.substr(note.find(": ") + 1), note);
  return by_size_[size] = entry;
}

const Rectification& Rectifier::for_size(int width, int height, const Options& options,
                                         Notices& notices) {
  const Entry& entry = entry_for(width, height, notices);
  return corrects_rows(options) ? entry.corrected : entry.calibrated;
}

void Rectifier::learn_from(const TimedPair& pair, const Options& options, Notices& notices) {
  if (!corrects_rows(options)) return;
  Entry& entry = entry_for(pair.left.width, pair.left.height, notices);
  if (entry.measured || entry.attempts++ % kRetryEvery != 0) return;

  const RectifiedPair grey = rectify_pair(pair, entry.calibrated, options);
  const Health health = check_health(grey.left, grey.right, options);
  if (health.evidence != Health::Evidence::Enough || health.has(HealthWarning::Kind::UnevenRows)) {
    if (entry.attempts > 1) return;
    return notices.waiting.push_back(
        {"the rows are not corrected: this pair shows no constant offset", false});
  }
  entry.measured = true;
  const double offset_px = health.row_offset_px;
  if (std::fabs(offset_px) < kLeastCorrectionPx) return;
  entry.corrected.maps = entry.calibrated.maps
                             ? correct_rows(*entry.calibrated.maps, offset_px)
                             : correct_rows(pair.left.width, pair.left.height, offset_px);
  const std::string move =
      (offset_px > 0 ? "up by " : "down by ") + text::fixed(std::fabs(offset_px), 2);
  notices.waiting.push_back({"correcting the rows: the right image moves " + move + " px", false});
}

}  // namespace pipeline
}  // namespace cstereo
