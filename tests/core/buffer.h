// Host or device memory for tests, with guard bytes that show any write outside it.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "cstereo/image.h"
#include "cstereo/stream.h"

namespace cstereo {
namespace test {

class Buffer {
 public:
  static constexpr std::uint8_t kPoison = 0xA5;

  /// Poisoned bytes that start `misalignment` past a multiple of 512, on the device. Reading them
  /// back fails the test if the bytes on either side have changed.
  Buffer(std::size_t bytes, Memory memory, std::size_t misalignment = 0);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  template <typename T>
  T* as() const {
    return reinterpret_cast<T*>(block_ + lead_);
  }
  void write(const void* bytes, std::size_t count, std::size_t offset = 0);

  /// Waits for the device first.
  template <typename T>
  std::vector<T> read() const {
    std::vector<T> values(bytes_ / sizeof(T));
    read_into(values.data());
    return values;
  }

 private:
  void read_into(void* to) const;

  std::size_t bytes_, lead_, total_;
  Memory memory_;
  std::uint8_t* block_ = nullptr;
};

/// An image whose rows are followed by `padding` pixels that must stay untouched.
template <typename Pixel>
class PaddedImage {
 public:
  PaddedImage(int width, int height, Memory memory, int padding = 0, int misalignment = 0)
      : stride_(width + padding),
        buffer_(sizeof(Pixel) * stride_ * height, memory, misalignment * sizeof(Pixel)),
        view_(buffer_.as<Pixel>(), width, height, sizeof(Pixel) * stride_, memory) {}

  PaddedImage(const Image<Pixel>& image, Memory memory, int padding = 0, int misalignment = 0)
      : PaddedImage(image.width(), image.height(), memory, padding, misalignment) {
    std::vector<Pixel> all = buffer_.read<Pixel>();
    for (int y = 0; y < view_.height; ++y)
      std::copy_n(&image(0, y), view_.width, &all[y * stride_]);
    buffer_.write(all.data(), all.size() * sizeof(Pixel));
  }

  const ImageView<Pixel>& view() const { return view_; }

  std::vector<Pixel> pixels() const {
    Pixel poison;
    std::memset(&poison, Buffer::kPoison, sizeof poison);
    const std::vector<Pixel> all = buffer_.read<Pixel>();
    std::vector<Pixel> packed;
    int spoilt = 0;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (static_cast<int>(i % stride_) < view_.width) {
        packed.push_back(all[i]);
      } else if (all[i] != poison) {
        ++spoilt;
      }
    }
    EXPECT_EQ(spoilt, 0) << "pixels were written between the rows";
    return packed;
  }

 private:
  int stride_;
  Buffer buffer_;
  ImageView<Pixel> view_;
};

/// For EXPECT_TRUE: counts the differences and shows the first.
template <typename T>
::testing::AssertionResult same(const std::vector<T>& got, const std::vector<T>& wanted) {
  if (got == wanted) return ::testing::AssertionSuccess();
  if (got.size() != wanted.size()) return ::testing::AssertionFailure() << "the sizes differ";
  std::size_t first = 0, count = 0;
  for (std::size_t i = got.size(); i-- > 0;) {
    if (got[i] == wanted[i]) continue;
    first = i;
    ++count;
  }
  return ::testing::AssertionFailure() << count << " of " << got.size() << " differ; [" << first
                                       << "] is " << +got[first] << ", not " << +wanted[first];
}

/// Seeded noise in 0 to `most`.
Image<std::uint8_t> noise(int width, int height, unsigned seed, int most = 255);

}  // namespace test
}  // namespace cstereo
