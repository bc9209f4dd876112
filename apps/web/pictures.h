// The page's views of a Frame, as the bytes that it is sent. They are made only on request.
#pragma once

#include <chrono>
#include <map>
#include <string>

#include "cstereo/pipeline.h"
#include "cstereo/view.h"
#include "lib/pipeline/overlay/scene_range.h"

namespace cstereo {
namespace web {

using Clock = std::chrono::steady_clock;

/// The first four are JPEG. The page draws the last two itself: see scene.h.
enum class Picture { Overlay, Map, Confidence, Pair, Cloud, Scan };

/// Throws OptionError.
Picture parse_picture(const std::string& name);

/// Of Frame::Output.
unsigned outputs_for(Picture picture);
bool has_outputs(const Frame& frame, unsigned outputs);

class Pictures {
 public:
  /// Empty if the frame lacks an output that the picture needs. `serial` tells frames apart. All
  /// viewers share a picture, which is made anew at most 15 times a second.
  const std::string& bytes(Picture picture, const Frame& frame, std::uint64_t serial);

  std::uint64_t encoded() const { return encoded_; }

 private:
  struct Kept {
    std::string bytes;
    std::uint64_t serial = 0;
    Clock::time_point time;
  };
  ViewStyle steady_style(const Frame& frame);
  cv::Mat draw(Picture picture, const Frame& frame);
  std::string encode(Picture picture, const Frame& frame);

  std::map<Picture, Kept> kept_;
  std::uint64_t encoded_ = 0;
  paint::SceneRange scene_;
};

}  // namespace web
}  // namespace cstereo
