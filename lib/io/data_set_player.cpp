// A data set's sequence as a video.
#include "cstereo/data_set.h"

#include "cstereo/opencv.h"

namespace cstereo {
namespace {

constexpr std::int64_t kPeriodWithoutTimesNs = 100000000;

class Player {
 public:
  explicit Player(const DataSet& set) : set_(set), times_(read_times(set)) {
    const auto pairs = static_cast<std::int64_t>(set.pairs.size());
    if (pairs > 1 && !times_.empty()) period_ns_ = times_.back().time_ns / (pairs - 1);
    if (period_ns_ <= 0) period_ns_ = kPeriodWithoutTimesNs;
    if (!times_.empty()) return;
    for (std::int64_t i = 0; i < pairs; ++i) times_.push_back({i * period_ns_, 0});
  }

  bool operator()(FolderFrame& frame) {
    if (problems_told_ < set_.problems.size()) throw Error(set_.problems[problems_told_++]);
    if (next_ == set_.pairs.size()) return false;
    const std::size_t index = next_++;
    const ImagePair images = read_pair(set_.pairs[index].files);
    const auto both = std::make_shared<cv::Mat>();
    cv::hconcat(images.left, images.right, *both);
    frame.image = input_of(*both);
    frame.pixels = both;
    frame.time_ns = times_[index].time_ns;
    frame.period_ns = period_ns_;
    frame.capture_time_ns = times_[index].capture_time_ns;
    return true;
  }

 private:
  DataSet set_;
  std::vector<PairTime> times_;
  std::int64_t period_ns_ = 0;
  std::size_t problems_told_ = 0, next_ = 0;
};

}  // namespace

FolderReader play(const DataSet& sequence) {
  return Player(sequence);
}

}  // namespace cstereo
