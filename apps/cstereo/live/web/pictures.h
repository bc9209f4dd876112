// The page's views of a Frame, as JPEG. They are made only when they are asked for.
#pragma once

#include <array>
#include <chrono>
#include <string>

#include "cstereo/pipeline.h"
#include "cstereo/view.h"

namespace cstereo {
namespace web {

using Clock = std::chrono::steady_clock;

enum class Picture { Overlay, Map, Confidence, Pair };
constexpr int kPictures = 4;

/// Throws OptionError.
Picture parse_picture(const std::string& name);

/// Of Frame::Output.
unsigned outputs_for(Picture picture);

class Pictures {
 public:
  /// Empty if the frame lacks an output that the picture needs. `serial` tells frames apart. All
  /// viewers share a picture, which is made anew at most 15 times a second.
  const std::string& jpeg(Picture picture, const Frame& frame, std::uint64_t serial);

  std::uint64_t encoded() const { return encoded_; }

 private:
  struct Kept {
    std::string jpeg;
    std::uint64_t serial = 0;
    Clock::time_point time;
  };
  ViewStyle steady_style(const Frame& frame);
  cv::Mat draw(Picture picture, const Frame& frame);

  std::array<Kept, kPictures> kept_;
  std::uint64_t encoded_ = 0;
  ViewStyle style_;
  Clock::time_point styled_;
};

}  // namespace web
}  // namespace cstereo
