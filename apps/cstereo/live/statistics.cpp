#include "apps/cstereo/live/statistics.h"

#include <algorithm>
#include <cmath>

#include "cstereo/opencv.h"
#include "cstereo/option_table.h"
#include "lib/base/strings.h"

namespace cstereo {
namespace display {
namespace {

// Each bin of latency is 1 % wider than the last, from a microsecond to several minutes.
constexpr int kBins = 2000;
constexpr double kFirstBinMs = 1e-3, kBinRatio = 1.01;

using text::fixed;

std::string ms(double value) {
  return fixed(value, std::abs(value) < 10 ? 2 : 1) + " ms";
}

std::string rate(double intervals, double elapsed_s) {
  return (elapsed_s > 0 ? fixed(intervals / elapsed_s, 1) : "-") + " fps";
}

}  // namespace

Statistics::Statistics(bool two_sources) : two_sources_(two_sources), latency_bins_(kBins) {}

void Statistics::add(const CapturedPair& pair, Clock::time_point finished) {
  const Sample sample = {finished, 1e3 * seconds(finished - pair.arrival), pair.skew_ns / 1e6};
  if (!recent_.empty()) {
    running_s_ += seconds(sample.finished - recent_.back().finished);
    ++intervals_;
  }
  recent_.push_back(sample);
  while (recent_.size() > 2 && seconds(sample.finished - recent_[1].finished) > 1) {
    recent_.pop_front();
  }
  const double bin = std::log(std::max(sample.latency_ms / kFirstBinMs, 1.0)) / std::log(kBinRatio);
  ++latency_bins_[std::min<long>(std::lround(bin), kBins - 1)];
  ++pairs_;
  worst_latency_ms_ = std::max(worst_latency_ms_, sample.latency_ms);
  worst_skew_ms_ = std::max(worst_skew_ms_, std::abs(sample.skew_ms));
}

double Statistics::latency_ms_at(double rank) const {
  int bin = 0;
  for (std::uint64_t seen = latency_bins_[0]; seen < rank * pairs_;) seen += latency_bins_[++bin];
  return std::min(kFirstBinMs * std::pow(kBinRatio, bin), worst_latency_ms_);
}

std::string Statistics::losses(const CaptureCounts& counts) const {
  std::string text = "dropped " + std::to_string(counts.dropped);
  if (two_sources_) text += ", unpaired " + std::to_string(counts.unpaired);
  if (counts.damaged > 0) text += ", damaged " + std::to_string(counts.damaged);
  if (counts.reconnections > 0) text += ", reconnections " + std::to_string(counts.reconnections);
  return text;
}

std::string Statistics::recent(const CaptureCounts& counts) const {
  if (recent_.empty()) return losses(counts);
  double latency_ms = 0;
  for (const Sample& sample : recent_) latency_ms += sample.latency_ms / recent_.size();
  const double elapsed_s = seconds(recent_.back().finished - recent_.front().finished);
  return rate(recent_.size() - 1, elapsed_s) + ", latency " + ms(latency_ms) + ", " +
         losses(counts) + (two_sources_ ? ", skew " + ms(recent_.back().skew_ms) : "");
}

std::string Statistics::summary(const CaptureCounts& counts) const {
  return std::to_string(pairs_) + (pairs_ == 1 ? " pair, " : " pairs, ") +
         rate(intervals_, running_s_) + ", latency " + ms(latency_ms_at(0.5)) + " (95 % " +
         ms(latency_ms_at(0.95)) + ", worst " + ms(worst_latency_ms_) + "), " + losses(counts) +
         (two_sources_ ? ", worst skew " + ms(worst_skew_ms_) : "");
}

std::string settings_of(const Options& options) {
  std::string text = std::string(to_string(options.preset)) + ", " +
                     option_row("disparities").get(options) + " disparities";
  if (options.min_disparity != 0) text += " from " + std::to_string(options.min_disparity);
  if (options.fill_holes) text += ", filled";
  if (options.temporal) text += ", temporal";
  if (!options.left_right_check) text += ", unchecked";
  return text + ", " + to_string(options.backend);
}

std::string density_of(const Frame& frame) {
  const double valid = cv::countNonZero(mat_of(frame.disparity) != kInvalidDisparity);
  return fixed(100 * valid / frame.disparity.width / frame.disparity.height, 0) + " % valid";
}

}  // namespace display
}  // namespace cstereo
