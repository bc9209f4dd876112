// The way of one pair after reading: match, encode, publish.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "apps/cstereo/calibration_flags.h"
#include "apps/cstereo/health_flags.h"
#include "apps/cstereo/match/jobs.h"
#include "cstereo/matcher.h"
#include "cstereo/view.h"

namespace cstereo {
namespace app {

/// Images that the job does not ask for may be empty.
struct Matched {
  Image<Disparity> map;
  Image<std::uint8_t> left, confidence;
  ViewStyle style;  ///< Spans the search range.
};

/// Matches pairs of any size. It makes its Matcher at the first pair, so that a bad input is
/// reported before any time goes into starting a GPU.
class PairMatcher {
 public:
  /// `calibration` is loaded. It and `health` outlive this.
  PairMatcher(Options options, const ViewStyle& style, CalibrationFlags& calibration,
              HealthFlags& health);

  Matched match(const Job& job, const ImagePair& images);

  /// The next pair does not follow the last one in time.
  void note_gap();

 private:
  Options options_;
  ViewStyle style_;
  CalibrationFlags& calibration_;
  HealthFlags& health_;
  std::unique_ptr<Matcher> matcher_;
  std::size_t pairs_ = 0;
};

struct EncodedFile {
  std::string path, bytes;
};

/// Any thread may call this.
std::vector<EncodedFile> encode(const Job& job, const Matched& matched);

/// Writes all of the files or none, even if Ctrl-C comes in between.
void publish(const std::vector<EncodedFile>& files);

}  // namespace app
}  // namespace cstereo
