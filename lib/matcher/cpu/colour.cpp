#include "lib/matcher/cpu/colour.h"

#include <algorithm>

#include "lib/base/also_for_avx2.h"
#include "lib/rig/colour.h"
#include "lib/rig/raw_image.h"

namespace cstereo {
namespace cpu {
namespace {

CSTEREO_ALSO_FOR_AVX2 void decode_yuv(rules::YuvToRgb to_rgb, const std::uint8_t* luma, int width,
                                      ChannelRows& rows) {
  for (int x = 0; x < width; ++x) {
    const int colour = to_rgb(luma[x], rows[0][x] - 128, rows[1][x] - 128);
    for (int i = 0; i < 3; ++i) rows[i][x] = static_cast<std::uint8_t>(colour >> 8 * i);
  }
}

CSTEREO_ALSO_FOR_AVX2 void blacken_nowhere(const rules::RemapPoint* points, int width,
                                           ChannelRows& rows) {
  for (int x = 0; x < width; ++x) {
    const std::uint8_t kept = points[x].x < 0 ? 0 : 255;
    for (auto& row : rows) row[x] &= kept;
  }
}

CSTEREO_ALSO_FOR_AVX2 void interleave_bgr(const ChannelRows& rows, int width, rules::Bgr* to) {
  for (int x = 0; x < width; ++x) to[x] = {rows[0][x], rows[1][x], rows[2][x]};
}

}  // namespace

void Colours::size_for(const RectifyMaps* maps) {
  for (RemapSource& channel : raw_) channel.size_for(maps);
}

void Colours::set_source(const rules::ColourSource& source, rules::Grey luma, Pool& pool) {
  source_ = source;
  luma_ = luma;
  if (source.remap.data == nullptr || channels() == 0) return;
  pool.each_row(source.raw.height, [&](int y) {
    for (int i = 0; i < channels(); ++i) read_channel(i, y, raw_[i].row(y));
  });
}

void Colours::write_row(int y, rules::Bgr* to) const {
  ChannelRows rows;
  make_row(y, rows);
  interleave_bgr(rows, luma_.width, to);
}

void Colours::write_row(int y, rules::Point* to) const {
  ChannelRows rows;
  make_row(y, rows);
  for (int x = 0, width = luma_.width; x < width; ++x) {
    to[x].colour = rows[2][x] << 16 | rows[1][x] << 8 | rows[0][x];
  }
}

int Colours::channels() const {
  return source_.u.data != nullptr ? 2 : source_.raw.red != source_.raw.green ? 3 : 0;
}

void Colours::read_channel(int channel, int y, std::uint8_t* to) const {
  if (source_.u.data != nullptr) return chroma_row(channel == 0 ? source_.u : source_.v, y, to);
  rules::RawImage alone = source_.raw;
  const int places[] = {alone.blue, alone.green, alone.red};
  alone.red = alone.green = alone.blue = places[channel];
  grey_row(alone, y, to);
}

void Colours::make_row(int y, ChannelRows& rows) const {
  const bool remaps = source_.remap.data != nullptr;
  for (int i = 0; i < channels(); ++i) {
    if (remaps) {
      raw_[i].remap_row(source_.remap, y, rows[i]);
    } else {
      read_channel(i, y, rows[i]);
    }
  }
  if (source_.u.data != nullptr) {
    decode_yuv(source_.to_rgb, &luma_(0, y), luma_.width, rows);
    if (remaps) blacken_nowhere(&source_.remap(0, y), luma_.width, rows);
  } else if (channels() == 0) {
    for (auto& channel : rows) std::copy_n(&luma_(0, y), luma_.width, channel);
  }
}

}  // namespace cpu
}  // namespace cstereo
