// A sparse sample of a camera's images, cheap enough for every frame. It tells whether they repeat,
// move or show anything. It is inline, so that both core and capture can use it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

#include "cstereo/image.h"

namespace cstereo {
namespace support {

/// Samples a short run of one row's pixels at each point of a grid. The grid leaves out the image's
/// margins, where the two halves of a compressed frame affect each other.
class SampleGrid {
 public:
  static constexpr int kColumns = 48, kRows = 32, kCount = kColumns * kRows, kRun = 8;

  /// The sum of each run, row by row.
  using Sums = std::array<int, kCount>;

  /// Of the latest image, in 255ths of white.
  struct Contrast {
    double level = 0;        ///< The mean.
    double detail = 0;       ///< The mean second difference along the grid's rows.
    double structure = 100;  ///< The percentage of those differences that stand out from the noise.
    std::uint32_t spot_rows = 0;  ///< A bit for each row of the grid in which a spot does.

    bool blank() const { return structure < 2; }
  };

  /// Takes a host image. One under 32x16 is never blank and never a repeat.
  void sample(const InputImage& image) {
    if (image.width != width_ || image.height != height_) *this = SampleGrid();
    width_ = image.width;
    height_ = image.height;
    if (too_small()) return;
    const Sums before = sums_;
    const std::uint64_t hash_before = hash_;
    read(image);
    repeats_ = images_ > 0 && hash_ == hash_before ? repeats_ + 1 : 0;
    has_changed_ = has_changed_ || (images_ > 0 && repeats_ == 0);
    if (images_++ > 0 && !has_shown_noise()) look_for_noise(before);
  }

  const Sums& sums() const { return sums_; }

  /// How many images in a row have been exactly like the one before.
  std::uint64_t repeats() const { return repeats_; }
  bool has_changed() const { return has_changed_; }

  /// Whether the images have ever flickered as a sensor's do when little moves. Those of a renderer
  /// do not, so their repeats are no fault.
  bool has_shown_noise() const { return noisy_images_ >= 6; }

  /// The bits of a sample. Those of a 16-bit image are the least of 10, 12 and 16 that have held
  /// it.
  int bits() const { return !deep_ ? 8 : peak_ < 1 << 10 ? 10 : peak_ < 1 << 12 ? 12 : 16; }

  /// One 255th of white, in the units of sums().
  static int grey_level(int bits) { return kRun << (std::max(bits, 8) - 8); }

  // Second differences ignore smooth shading, such as light that leaks through a cover. The noise
  // is judged from the halves of each run, because demosaicing makes adjacent pixels alike.
  Contrast contrast(int bits) const {
    Contrast result;
    if (too_small()) return result;
    std::int64_t total = 0, imbalance = 0, detail = 0;
    for (int i = 0; i < kCount; ++i) {
      total += sums_[i];
      imbalance += imbalances_[i];
    }
    const int unit = grey_level(bits), level = total / kCount, noise = imbalance / kCount;
    const int threshold = std::max({4 * unit, level / 16, 12 * noise});
    int outstanding = 0;
    for (int row = 0; row < kCount; row += kColumns) {
      const int before = outstanding;
      for (int i = row + 1; i < row + kColumns - 1; ++i) {
        const int curvature = std::abs(2 * sums_[i] - sums_[i - 1] - sums_[i + 1]);
        detail += curvature;
        outstanding += curvature > threshold;
      }
      // A spot changes three differences, and noise seldom more than one.
      if (outstanding - before >= 2) result.spot_rows |= 1U << row / kColumns;
    }
    result.level = 1.0 * level / unit;
    result.detail = 1.0 * detail / kCount / unit;
    // More than this is fine texture, such as a projector's dots.
    const bool only_noise = noise <= 6 * unit && detail <= std::int64_t{kCount} * 20 * unit;
    if (only_noise) result.structure = 100.0 * outstanding / kCount;
    return result;
  }

 private:
  bool too_small() const { return width_ < 32 || height_ < 16; }

  void read(const InputImage& image) {
    const PixelFormat format = image.format;
    deep_ = format == PixelFormat::Grey16 || format == PixelFormat::Bgr16 ||
            format == PixelFormat::Rgb16;
    // Of colour, the second channel, which is green.
    const int step = bytes_per_pixel(format) / (deep_ ? 2 : 1);
    const int channel = step > 2 || format == PixelFormat::Uyvy ? 1 : 0;
    if (deep_) {
      read_runs<std::uint16_t>(image, step, channel);
    } else {
      read_runs<std::uint8_t>(image, step, channel);
    }
  }

  template <typename Sample>
  void read_runs(const InputImage& image, int step, int channel) {
    const int left = width_ / 16, top = height_ / 16;
    const int across = width_ - 2 * left - kRun, down = height_ - 2 * top - 1;
    std::uint64_t hash = 0;
    int peak = peak_;
    for (int row = 0, i = 0; row < kRows; ++row) {
      const void* start = image.crop({left, top + row * down / (kRows - 1), 1, 1}).data;
      for (int column = 0; column < kColumns; ++column, ++i) {
        const int x = column * across / (kColumns - 1);
        const Sample* run = static_cast<const Sample*>(start) + x * step + channel;
        int first = 0, second = 0;
        for (int k = 0; k < kRun / 2; ++k) {
          first += run[k * step];
          second += run[(k + kRun / 2) * step];
        }
        sums_[i] = first + second;
        imbalances_[i] = std::abs(first - second);
        peak = std::max(peak, sums_[i] / kRun);
        hash = (hash ^ (std::uint64_t(first) << 20 | second)) * 0x100000001b3;
      }
    }
    hash_ = hash;
    peak_ = peak;
  }

  // Noise takes a small step back after most steps. Motion goes on one way, or takes large steps.
  void look_for_noise(const Sums& before) {
    const int small = 4 * grey_level(bits());
    int reversals = 0;
    for (int i = 0; i < kCount; ++i) {
      const int step = sums_[i] - before[i];
      const int direction = std::abs(step) > small ? 0 : (step > 0) - (step < 0);
      reversals += direction * directions_[i] < 0;
      directions_[i] = direction;
    }
    noisy_images_ = reversals > kCount / 3 ? noisy_images_ + 1 : 0;
  }

  Sums sums_{}, imbalances_{}, directions_{};
  std::uint64_t hash_ = 0, images_ = 0, repeats_ = 0;
  int width_ = 0, height_ = 0, peak_ = 0, noisy_images_ = 0;
  bool deep_ = false, has_changed_ = false;
};

}  // namespace support
}  // namespace cstereo
