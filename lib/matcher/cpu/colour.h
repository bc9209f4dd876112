// The rectified left image in colour, a row at a time: the bytes of rules::ColourSource.
#pragma once

#include "kernels/rules/depth.h"
#include "lib/matcher/cpu/pool.h"
#include "lib/rig/remap.h"

namespace cstereo {
namespace cpu {

/// Blue, green and red, or at first U and V.
using ChannelRows = std::uint8_t[3][kMaxImageSide];

class Colours {
 public:
  /// As RemapSource's.
  static std::uint64_t bytes(const RectifyMaps* maps) { return 3 * RemapSource::bytes(maps); }
  void size_for(const RectifyMaps* maps);

  /// `luma` is the source's grey, rectified image. Both must last while rows are written.
  void set_source(const rules::ColourSource& source, rules::Grey luma, Pool& pool);

  void write_row(int y, rules::Bgr* to) const;
  /// Writes only the points' colours.
  void write_row(int y, rules::Point* to) const;

 private:
  /// Of the channels that the luma does not give: none, U and V, or blue, green and red.
  int channels() const;
  void read_channel(int channel, int y, std::uint8_t* to) const;
  void make_row(int y, ChannelRows& rows) const;

  rules::ColourSource source_ = {};
  rules::Grey luma_ = {};
  RemapSource raw_[3];
};

}  // namespace cpu
}  // namespace cstereo
