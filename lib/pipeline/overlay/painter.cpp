// The vectors are the compiler's own, of 16 bytes, which every x86-64 and AArch64 processor has.
#include "lib/pipeline/overlay/painter.h"

#include <cstring>

namespace cstereo {
namespace paint {
namespace {

constexpr int kLanes = 8;

typedef std::int16_t Shorts __attribute__((vector_size(16)));
typedef std::uint16_t Words __attribute__((vector_size(16)));
typedef std::uint32_t Quads __attribute__((vector_size(16)));
typedef std::uint64_t Halves __attribute__((vector_size(16)));

constexpr std::uint64_t kLowQuad = 0xFFFFFFFF;

template <typename Value>
inline Value load(const void* from) {
  Value value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename Value>
inline void store(void* to, Value value) {
  std::memcpy(to, &value, sizeof value);
}

inline Words load_widened(const std::uint8_t* from) {
  Halves spread = {load<std::uint32_t>(from), load<std::uint32_t>(from + 4)};
  spread = (spread | spread << 16) & std::uint64_t{0x0000FFFF0000FFFF};
  return Words((spread | spread << 8) & std::uint64_t{0x00FF00FF00FF00FF});
}

// Two pixels make six bytes, and are stored as eight, so this writes into the pixel after them.
inline void store_pixels(BgrPixel* to, Words blue_green, Words red) {
  const Quads pairs = Quads(blue_green), reds = Quads(red);
  const Halves heads = Halves((pairs & 0xFFFFU) | reds << 16 | pairs >> 16 << 24);
  const Halves tails = Halves(pairs >> 24 | reds >> 16 << 8);
  const Halves even = (heads & kLowQuad) | tails << 32, odd = heads >> 32 | (tails & ~kLowQuad);
  store<std::uint64_t>(to, even[0]);
  store<std::uint64_t>(to + 2, odd[0]);
  store<std::uint64_t>(to + 4, even[1]);
  store<std::uint64_t>(to + 6, odd[1]);
}

// `image` has one channel after the other. The rule is a copy, which the stores cannot alias.
template <int kChannels>
void blend_row(rules::Blending rule, const std::int16_t* map, const std::uint8_t* image, int width,
               BgrPixel* picture) {
  const int apart = kChannels == 1 ? 0 : width;
  const Shorts first = Shorts{} + static_cast<std::int16_t>(rule.first);
  const Shorts last = Shorts{} + static_cast<std::int16_t>(rule.last);
  const Shorts invalid = Shorts{} + static_cast<std::int16_t>(rules::kInvalid);
  const Words opacity = Words{} + static_cast<std::uint16_t>(rule.opacity);
  const Words opaque = Words{} + static_cast<std::uint16_t>(rules::kOpaque);
  const std::uint32_t* const colours = rule.colours;
  int x = 0;
  for (; x + kLanes < width; x += kLanes) {
    const Shorts disparities = load<Shorts>(map + x);
    const Shorts raised = disparities > first ? disparities : first;
    const Words at = Words(raised < last ? raised : last) - Words(first);
    const Quads even = {colours[at[0]], colours[at[2]], colours[at[4]], colours[at[6]]};
    const Quads odd = {colours[at[1]], colours[at[3]], colours[at[5]], colours[at[7]]};
    const Words blue_green = Words((even & 0xFFFFU) | odd << 16);
    const Words red = Words(even >> 16 | (odd & 0xFFFF0000U));

    const Words cover = Words(disparities != invalid) & opacity;
    const auto under = [&](int channel) {
      return load_widened(image + channel * apart + x) * (opaque - cover) + opaque / 2;
    };
    const Words blue = (blue_green & 255) * cover + under(0);
    const Words green = (blue_green >> 8) * cover + under(1);
    store_pixels(picture + x, blue >> 8 | (green & 0xFF00), (red * cover + under(2)) >> 8);
  }
  for (; x < width; ++x) {
    const std::uint32_t under = image[x] | image[apart + x] << 8 | image[2 * apart + x] << 16;
    const std::uint32_t colour = rule(map[x], colours[rule.index_of(map[x])], under);
    std::memcpy(picture + x, &colour, sizeof(BgrPixel));
  }
}

}  // namespace

void Painter::paint(const OverlayStyle& style, ImageView<const std::int16_t> map,
                    const Backdrop& image, ImageView<BgrPixel> picture) {
  scale_.fit(style);
  const rules::Overlay rule = scale_.rule(style, map, image);
  const auto blend = rule.channels == 1 ? blend_row<1> : blend_row<3>;
  image_row_.assign(rule.width * rule.channels, 0);
  if (!rule.scales()) {
    for (int y = 0; y < rule.height; ++y) {
      if (rule.channels == 3) split_image_row(rule, y);
      const bool in_place = rule.channels == 1 && !style.map_only;
      blend(rule.blend, map.row(y), in_place ? image.bytes.row(y) : image_row_.data(), rule.width,
            picture.row(y));
    }
    return;
  }

  nearest_.resize(rule.width);
  positions_.resize(rule.width);
  for (int x = 0; x < rule.width; ++x) {
    nearest_[x] = rule.columns.nearest(x);
    positions_[x] = rule.columns.position(x);
  }
  map_row_.resize(rule.width);
  between_rows_.resize((map.width + 1) * rule.channels);  // The last is read, but has no weight.
  for (int y = 0; y < rule.height; ++y) {
    if (y == 0 || rule.rows.nearest(y) != rule.rows.nearest(y - 1)) scale_map_row(rule, y);
    if (!style.map_only) scale_image_row(rule, y);
    blend(rule.blend, map_row_.data(), image_row_.data(), rule.width, picture.row(y));
  }
}

void Painter::scale_map_row(const rules::Overlay& rule, int y) {
  const std::int16_t* const from = &rule.disparity(0, rule.rows.nearest(y));
  for (int x = 0; x < rule.width; ++x) map_row_[x] = from[nearest_[x]];
}

void Painter::split_image_row(const rules::Overlay& rule, int y) {
  const int width = rule.width;
  const std::uint8_t* const from = &rule.image(0, y);
  std::uint8_t* const to = image_row_.data();
  for (int x = 0; x < width; ++x) {
    for (int channel = 0; channel < 3; ++channel) to[channel * width + x] = from[3 * x + channel];
  }
}

// Nothing is rounded between the two axes, so their order does not matter.
void Painter::scale_image_row(const rules::Overlay& rule, int y) {
  const int position = rule.rows.position(y), source_width = rule.image.width, width = rule.width;
  const std::uint8_t* const above = &rule.image(0, position >> 8);
  const std::uint8_t* const below = &rule.image(0, (position + 255) >> 8);
  std::uint16_t* const between = between_rows_.data();
  const Words share = Words{} + static_cast<std::uint16_t>(position & 255);
  int u = 0;
  for (; u + kLanes <= source_width; u += kLanes) {
    store(between + u, load_widened(above + u) * (256 - share) + load_widened(below + u) * share);
  }
  for (; u < source_width; ++u) between[u] = rules::interpolated(above[u], below[u], position);

  const int* const positions = positions_.data();
  const int channels = rule.channels;
  for (int channel = 0; channel < channels; ++channel) {
    std::uint8_t* const to = &image_row_[channel * width];
    for (int x = 0; x < width; ++x) {
      const std::uint16_t* const pair = between + (positions[x] >> 8) * channels + channel;
      to[x] = rules::rounded_grey(rules::interpolated(pair[0], pair[channels], positions[x]));
    }
  }
}

}  // namespace paint
}  // namespace cstereo
