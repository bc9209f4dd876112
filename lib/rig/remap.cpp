#include "lib/rig/remap.h"

#include <cstring>

#include "lib/base/also_for_avx2.h"

namespace cstereo {
namespace {

// Two bytes, of which the left pixel or the fraction across is the lower.
using BytePair = std::uint16_t;

// In 1/256. It fits in 16 bits, so what overflows on the way does no harm.
std::uint16_t mix_bytes(std::uint16_t a, std::uint16_t b, std::uint16_t share_of_b) {
  return a * 256 + (b - a) * share_of_b;
}

// The rule's 24-bit sum is made a byte at a time, so that a vector holds twice as many.
std::uint8_t bilinear(BytePair above, BytePair below, BytePair fractions) {
  const std::uint16_t across = fractions & 255, down = fractions >> 8;
  const std::uint16_t top = mix_bytes(above & 255, above >> 8, across);
  const std::uint16_t bottom = mix_bytes(below & 255, below >> 8, across);
  const std::uint16_t high = mix_bytes(top >> 8, bottom >> 8, down);
  const std::uint16_t low = mix_bytes(top & 255, bottom & 255, down);
  return static_cast<std::uint16_t>(high + (low >> 8) + 128) >> 8;
}

// A processor stores fewer words a cycle than it loads, so several pairs are stored as one.
constexpr int kGroup = 4;

void gather(const std::uint8_t* from, const std::uint32_t* offsets, BytePair* to) {
  BytePair group[kGroup];
  for (int i = 0; i < kGroup; ++i) std::memcpy(&group[i], from + offsets[i], sizeof(BytePair));
  std::memcpy(to, group, sizeof group);
}

// A point on the last column or row has no fraction, so what is read beyond it has no weight. Only
// the gathering is not vectorised.
CSTEREO_ALSO_FOR_AVX2 void remap_points(rules::Grey source, const rules::RemapPoint* points,
                                        int count, std::uint8_t* to) {
  constexpr int kBatch = 256;
  for (int first = 0; first < count; first += kBatch) {
    const int batch = rules::lesser(kBatch, count - first);
    std::uint32_t offsets[kBatch];
    BytePair fractions[kBatch], above[kBatch], below[kBatch];
    for (int i = 0; i < batch; ++i) {
      const int given_x = points[first + i].x, given_y = points[first + i].y;
      const int x = rules::greater(given_x, 0), y = given_x < 0 ? source.height * 256 : given_y;
      offsets[i] = (y >> 8) * source.stride + (x >> 8);
      fractions[i] = y << 8 | (x & 255);
    }
    for (int i = batch; i % kGroup != 0; ++i) offsets[i] = 0;
    for (int i = 0; i < batch; i += kGroup) {
      gather(source.data, offsets + i, above + i);
      gather(source.data + source.stride, offsets + i, below + i);
    }
    for (int i = 0; i < batch; ++i) to[first + i] = bilinear(above[i], below[i], fractions[i]);
  }
}

// The first is sampled for nowhere, and its neighbours reach the third if the width is 1.
constexpr int kBlackRows = 3;

}  // namespace

std::uint64_t RemapSource::bytes(const RectifyMaps* maps) {
  if (maps == nullptr) return 0;
  return std::uint64_t{1} * maps->source_width * (maps->source_height + kBlackRows);
}

void RemapSource::size_for(const RectifyMaps* maps) {
  const int width = maps != nullptr ? maps->source_width : 0;
  const int height = maps != nullptr ? maps->source_height + kBlackRows : 0;
  if (width != pixels_.width() || height != pixels_.height()) pixels_ = {width, height};
}

void RemapSource::remap_row(rules::Plane<const rules::RemapPoint> table, int y,
                            std::uint8_t* to) const {
  const int width = pixels_.width(), height = pixels_.height() - kBlackRows;
  remap_points({&pixels_(0, 0), width, height, width}, &table(0, y), table.width, to);
}

}  // namespace cstereo
