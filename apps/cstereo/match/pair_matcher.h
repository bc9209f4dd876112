// One job's way through the pipeline, and from its Frame to its files.
#pragma once

#include <memory>

#include "apps/cstereo/common/calibration_flags.h"
#include "apps/cstereo/match/jobs.h"

namespace cstereo {
namespace app {

class PairMatcher {
 public:
  /// `calibration` may be null. With `own_hints`, each sequence is matched with its own instead.
  PairMatcher(Options options, std::shared_ptr<const Calibration> calibration,
              const CalibrationHints* own_hints)
      : options_(std::move(options)), calibration_(std::move(calibration)), own_hints_(own_hints) {}

  /// Reads the calibration of the job's sequence, and throws if it cannot give the job's outputs.
  void enter(const Job& job);

  /// Takes a calibration that states no size to be of this job's images, whichever is matched
  /// first. So a shard or a rerun gives the metres of the whole run.
  void take_size_from(const Job& job);

  /// `images` are read_unless_large()'s. With `replay` nothing comes out: the pipeline only learns
  /// what later pairs depend on.
  void submit(const Job& job, ImagePair images, bool replay = false);

  /// The same for the next pair of a video.
  void submit(const Job& job, const TimedPair& pair, bool replay);

  /// Of the oldest job that was submitted.
  Frame receive(const Job& job);

  /// As Pipeline's, once a job is submitted.
  bool wait_until_nearly_done() { return pipeline_->wait_until_nearly_done(); }

  /// Whether a result depends on the earlier pairs of its sequence.
  bool remembers() const { return options_.temporal; }

  /// The pipeline forgets all earlier pairs. No job may be in flight.
  void start_afresh() { has_rig_ = false; }

  /// The next pair does not follow the last one in time.
  void note_gap() { after_gap_ = true; }

 private:
  void start(const Job& job);

  Options options_;
  std::shared_ptr<const Calibration> calibration_;
  const CalibrationHints* own_hints_;
  std::shared_ptr<const DataSet::Sequence> sequence_;
  std::unique_ptr<Pipeline>
      pipeline_;  // Made late, so that bad input is named before a GPU starts.
  std::size_t pairs_ = 0;
  bool has_rig_ = false, after_gap_ = false, told_of_orientation_ = false;
};

/// Writes all of the job's files or none. Any thread may call this.
void write_results(const Job& job, const Frame& frame, const ViewStyle& style,
                   const std::string& fingerprint);

/// True if each of the job's files is still as write_results() left it with this fingerprint.
bool has_results(const Job& job, const std::string& fingerprint);

}  // namespace app
}  // namespace cstereo
