// Stereo pairs from cameras, streams and video files, through GStreamer.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cstereo/api.h"
#include "cstereo/error.h"
#include "cstereo/folder_reader.h"
#include "cstereo/image.h"
#include "cstereo/pipeline.h"

namespace cstereo {

/// How one frame holds both images. The left camera's comes first.
enum class FrameLayout {
  SideBySide,
  TopBottom,
  Interleaved,  ///< Alternate bytes of a frame that is labelled YUYV, UYVY, GRAY16 or GRAY8.
};

/// "side-by-side", "top-bottom" or "interleaved". Throws OptionError.
CSTEREO_API FrameLayout parse_frame_layout(const std::string& name);

/// Where the two images lie in a frame that has padding round or between them.
struct FrameViews {
  Rect left;                     ///< All 0 leaves it to the layout.
  int right_x = 0, right_y = 0;  ///< Where the right image, of the same size, starts.
};

struct CaptureOptions {
  /// One source of whole stereo frames, or the left and the right camera. Each is a video file, a
  /// Recorder's file, a folder for `open_folder`, a /dev/video node, `csi://N`, an RTSP URL or a
  /// GStreamer pipeline, whose final appsink may be left out.
  std::vector<std::string> sources;

  /// Not used with two sources, nor with a Recorder's file or a folder.
  FrameLayout layout = FrameLayout::SideBySide;

  /// The mode to ask of a /dev/video or csi:// camera. The size is that of its whole frames. What
  /// is 0 is chosen to suit `calibrated_sizes`.
  int camera_width = 0, camera_height = 0, camera_fps = 0;

  /// The most that the timestamps of two sources may differ in a pair. 0 is a little over half a
  /// frame period, which two free-running cameras always meet.
  double max_skew_ms = 0;

  /// A source that is silent for this long is reported and, if live, opened again. A camera that
  /// keeps sending one frame counts as silent.
  double stall_s = 3;

  /// Waiting this long for a pair is an error. 0 waits for ever. Above 0, a camera that is not
  /// there at the start is waited for too.
  double give_up_s = 0;

  /// For files: hand pairs over no faster than their timestamps, and start again at the end.
  bool paced = false;
  bool loop = false;

  /// Told, in one line, of each fault that is not fatal and of each recovery. Called within read().
  std::function<void(const std::string&)> on_notice;

  /// The width and height of one image, for each size that is calibrated. A /dev/video camera takes
  /// the fastest mode that gives one of them, and a csi:// camera is asked for the first.
  std::vector<std::array<int, 2>> calibrated_sizes;

  /// For csi:// cameras, of which two get the same settings.
  struct Csi {
    int sensor_mode = -1;  ///< A number in the sensor's list. -1 leaves the choice to Argus.
    std::string flip;      ///< "rotate-180", "horizontal", "vertical", or nothing.
    double exposure_ms = 0, gain = 0;  ///< 0 lets each camera regulate its own.
  } csi;

  /// Hand over the frames of a camera that keeps sending the same one.
  bool allow_repeats = false;

  /// Leave frames in GStreamer's CUDA memory where a decoder or filter offers it. Those pairs are
  /// Memory::Device views in a CUDA context of GStreamer's, which only a Pipeline with the CUDA
  /// backend can take. It also finds their stalls, which a Capture then cannot.
  bool device_memory = false;

  /// In place of `layout`, for one source. Not used with a Recorder's file or a folder.
  FrameViews views;

  /// The two images of a frame, or the two sources, are the other way round.
  bool swap = false;

  /// Opens a source that is a folder, which is refused without it. For a data set, return
  /// `play(list_sequence(folder))`, of data_set.h. It is called on another thread, for each pass.
  std::function<FolderReader(const std::string& folder)> open_folder;
};

/// Two views into GStreamer's own buffers, ready for a Matcher. Copies share the pixels. A camera
/// has few buffers, so keep few pairs.
struct CapturedPair {
  InputImage left, right;

  std::int64_t time_ns = 0;  ///< Of the left image, from the first pair. Always increases.
  std::int64_t skew_ns = 0;  ///< The right image's timestamp minus the left's.

  /// When the appsink received the pair or, as a file waits for its reader, when read() returned
  /// it.
  std::chrono::steady_clock::time_point arrival;

  /// Does not follow on from the last pair: the first, or the first after a reconnection, a loop, a
  /// jump in time, a camera's silence or a change of size. See Matcher::reset_history.
  bool after_cut = false;

  std::shared_ptr<const void> pixels;  ///< Keeps the views valid, even after the Capture is gone.

  /// When the left image was taken, in nanoseconds since 1970 by the system's clock: the driver's
  /// timestamp if it gives one, and else the time of arrival. A recording gives what it was given,
  /// and a data set its PairTime's.
  /// It is 0 for any other file. Unlike `time_ns`, it jumps when the clock is set.
  std::int64_t capture_time_ns = 0;
};

struct CaptureCounts {
  std::uint64_t dropped = 0;   ///< Live pairs that were not read while they were the newest.
  std::uint64_t unpaired = 0;  ///< Frames of one source for which the other had no partner.
  std::uint64_t reconnections = 0;
  std::uint64_t damaged = 0;  ///< Frames that were dropped because part of their data was lost.
};

/// Captures on its own threads while the caller works.
///
///     cstereo::Capture capture(options);
///     cstereo::CapturedPair pair;
///     while (capture.read(pair)) matcher.compute(pair.left, pair.right, map);
///
/// A live source keeps only its newest pair, and once it has worked it is reconnected whenever it
/// fails. A file drops only damaged frames. One thread may use a Capture at a time.
///
/// Errors: OptionError for an impossible option. Error, from the constructor or from read(), for a
/// source that never worked, a file that breaks, or frames that do not fit the layout. No message
/// or notice holds a password.
class CSTEREO_API Capture {
 public:
  enum class Status { Pair, Timeout, End };

  explicit Capture(const CaptureOptions& options);
  ~Capture();
  Capture(Capture&&) noexcept;
  Capture& operator=(Capture&&) noexcept;

  /// Waits for the next pair, for at most `timeout`. `pair` changes only with Status::Pair.
  Status read(CapturedPair& pair, std::chrono::milliseconds timeout);

  /// Waits for as long as it takes. False at the end of the source.
  bool read(CapturedPair& pair);

  /// Whether the source runs in real time, as a camera does. Known once a pair has been read.
  bool live() const;

  /// Frames a second, as the source declares or as measured. Known once a pair has been read.
  double frame_rate() const;

  CaptureCounts counts() const;

  /// One of its pairs as a Pipeline takes it. `pair` keeps the pixels.
  TimedPair timed(const CapturedPair& pair) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cstereo
