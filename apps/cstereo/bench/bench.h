// Timing of whole frames and of the two public stages. Every time is a median after a warm-up, with
// the images and the results in the backend's own memory.
#pragma once

#include <string>
#include <vector>

#include "cstereo/options.h"

namespace cstereo {
namespace bench {

/// What a request may force. The first of each list is "auto".
const std::vector<std::string>& engine_names();
const std::vector<std::string>& arithmetic_names();
bool is_cpu_engine(int engine);

struct Request {
  Options options;  ///< With a backend that is not Auto.
  Image<std::uint8_t> left, right;
  int engine = 0, arithmetic = 0;  ///< Indices of those names.
  int repeats = 0;                 ///< 0: as many as fit in about a second, and at least 3.
  bool navigation = false;  ///< time_pipeline adds depth limits, a mask, decimation and the scan.
  int multiprocessors = 0;  ///< 0: the whole GPU.
};

struct StageTime {
  std::string name;
  double median_ms;
};

/// Each is for one frame.
struct PipelineFigures {
  double mean_ms = 0;        ///< Between Frames, with two pairs in flight.
  double matcher_ms = 0;     ///< What time_frames gives for the rectified pair.
  double latency_ms = 0;     ///< From submit() to the Frame, when no other pair is in flight.
  double submit_ms = 0;      ///< The part of that latency which submit() takes.
  double input_copy_ms = 0;  ///< Into page-locked memory.
  double host_cpu_ms = 0;    ///< Of all the process's threads, besides that copy.
};

struct Result {
  std::string processor;
  int repeats = 0;
  double median_ms = 0;
  std::size_t working_bytes = 0;
  std::vector<StageTime> stages;
  PipelineFigures pipeline;  ///< Only from time_pipeline.
};

/// The host's time from issuing a frame to seeing it finished. The stages are timed in frames of
/// their own, since marking them slows a frame down.
Result time_frames(const Request& request);

/// Raw pairs in ordinary host memory, through a live Pipeline, to depth in millimetres and an
/// overlay on the host. The request's pair is distorted by a made-up rig, to be rectified again.
Result time_pipeline(const Request& request);

/// Census + DSI and the transpose, each beside its limit (a memset and a memcpy of the volume), for
/// 16-bit and for 8-bit cells. `median_ms` is the sum of the two stages with 16-bit cells.
Result time_public_stages(const Request& request);

}  // namespace bench
}  // namespace cstereo
