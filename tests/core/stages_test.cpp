// The public stages on both processors, against their definition as the header words it.
#include "cstereo/stages.h"

#include <bitset>
#include <random>

#include "lib/matcher/reference/dsi.h"
#include "lib/rig/raw_image.h"
#include "tests/common/environment.h"
#include "tests/core/buffer.h"

namespace cstereo {
namespace test {
namespace {

using Grey = Image<std::uint8_t>;

struct Shape {
  int width, height, disparities, min_disparity;
  int padding, misalignment;
};

std::ostream& operator<<(std::ostream& out, const Shape& s) {
  return out << s.width << "x" << s.height << "x" << s.disparities << " from " << s.min_disparity
             << ", padding " << s.padding << ", misaligned by " << s.misalignment;
}

std::bitset<63> defined_word(const Grey& image, int x, int y) {
  std::bitset<63> word;
  for (int row = y - 3; row <= y + 3; ++row) {
    for (int column = x - 4; column <= x + 4; ++column) {
      word <<= 1;
      word[0] = image(std::min(std::max(column, 0), image.width() - 1),
                      std::min(std::max(row, 0), image.height() - 1)) < image(x, y);
    }
  }
  return word;
}

template <typename Cell>
std::vector<Cell> defined_dsi(const Grey& left, const Grey& right, const Shape& shape) {
  std::vector<Cell> cells;
  std::vector<std::bitset<63>> right_words(shape.width);
  for (int y = 0; y < shape.height; ++y) {
    for (int x = 0; x < shape.width; ++x) right_words[x] = defined_word(right, x, y);
    for (int x = 0; x < shape.width; ++x) {
      const std::bitset<63> word = defined_word(left, x, y);
      for (int d = 0; d < shape.disparities; ++d) {
        const int r = x - shape.min_disparity - d;
        cells.push_back(r < 4 || r > shape.width - 5 ? 255 : (word ^ right_words[r]).count());
      }
    }
  }
  return cells;
}

class Stages : public ::testing::TestWithParam<Memory> {
 protected:
  void SetUp() override {
    if (GetParam() == Memory::Device) SKIP_WITHOUT_GPU();
  }

  template <typename Cell>
  static std::vector<Cell> dsi_of(const Grey& left, const Grey& right, const Shape& shape) {
    const PaddedImage<std::uint8_t> a(left, GetParam(), shape.padding, shape.misalignment);
    const PaddedImage<std::uint8_t> b(right, GetParam(), shape.padding, shape.misalignment);
    const Buffer volume(sizeof(Cell) * shape.width * shape.height * shape.disparities, GetParam(),
                        shape.misalignment * sizeof(Cell));
    CensusDsi stage(shape.min_disparity);
    stage.run(a.view(), b.view(),
              {volume.as<Cell>(), shape.width, shape.height, shape.disparities, GetParam()});
    return volume.read<Cell>();
  }

  template <typename Cell>
  static void check_transpose(const Shape& shape) {
    const int w = shape.width, h = shape.height, depth = shape.disparities;
    std::vector<Cell> cells(w * h * depth), wanted(cells.size());
    std::mt19937 random(w);
    for (int i = 0; i < w * h * depth; ++i) {
      const int x = i / depth % w, y = i / depth / w;
      wanted[(x * h + y) * depth + i % depth] = cells[i] = static_cast<Cell>(random());
    }
    const std::size_t bytes = cells.size() * sizeof(Cell);
    Buffer from(bytes, GetParam()), to(bytes, GetParam(), shape.misalignment * sizeof(Cell));
    from.write(cells.data(), bytes);
    transpose({from.as<Cell>(), w, h, depth, GetParam()}, {to.as<Cell>(), h, w, depth, GetParam()});
    EXPECT_TRUE(same(to.read<Cell>(), wanted));
  }

  static void check_both_stages(const Shape& shape, int most_grey = 255) {
    SCOPED_TRACE(shape);
    const Grey left = noise(shape.width, shape.height, 1, most_grey);
    const Grey right = noise(shape.width, shape.height, 2, most_grey);
    EXPECT_TRUE(same(dsi_of<std::uint8_t>(left, right, shape),
                     defined_dsi<std::uint8_t>(left, right, shape)));
    EXPECT_TRUE(same(dsi_of<std::uint16_t>(left, right, shape),
                     defined_dsi<std::uint16_t>(left, right, shape)));
    check_transpose<std::uint8_t>(shape);
    check_transpose<std::uint16_t>(shape);
  }
};

TEST_P(Stages, AwkwardSizes) {
  for (const Shape& shape : std::vector<Shape>{{1, 1, 1, 0, 0, 0},
                                               {5, 3, 8, 0, 27, 0},
                                               {9, 7, 64, 0, 0, 0},
                                               {40, 1, 512, -300, 3, 0},
                                               {1, 40, 3, -1, 0, 1},
                                               {256, 12, 64, 0, 0, 0},
                                               {131, 9, 96, 5, 29, 0},
                                               {300, 5, 264, -9, 1, 4},
                                               {530, 2, 511, 0, 0, 0},
                                               {64, 8, 16, 2032, 0, 0}}) {
    check_both_stages(shape);
  }
}

TEST_P(Stages, SeededShapesWithEqualPixels) {
  std::mt19937 random(7);
  const auto up_to = [&](int most) { return static_cast<int>(random() % (most + 1)); };
  for (int i = 0; i < 20; ++i) {
    check_both_stages(
        {1 + up_to(150), 1 + up_to(20), 1 + up_to(70), up_to(40) - 20, up_to(9), up_to(8)}, 2);
  }
}

// Each of the window's pixels, darkened alone, costs 1: so no bit is lost to a short word or to a
// popcount of fewer than 64 bits.
TEST_P(Stages, EveryBitOfTheWordCounts) {
  const Grey flat(9, 7, 100);
  for (int bit = 0; bit < 63; ++bit) {
    Grey marked = flat;
    marked(bit % 9, bit / 9) = 99;
    const int cost = dsi_of<std::uint8_t>(marked, flat, {9, 7, 1, 0, 0, 0})[3 * 9 + 4];
    EXPECT_EQ(cost, bit == 31 ? 0 : 1) << "window pixel " << bit;
  }
}

TEST_P(Stages, TheLargestCostIs62) {
  Grey peak(9, 7, 0);
  peak(4, 3) = 255;
  EXPECT_EQ(dsi_of<std::uint16_t>(peak, Grey(9, 7, 0), {9, 7, 1, 0, 0, 0})[3 * 9 + 4], 62);
}

// Some threads of these tiles have no pixel, and all must still reach each barrier.
TEST_P(Stages, PartialTilesReachTheirBarriers) {
  for (const int extra : {1, 7}) check_both_stages({128 + extra, 8 + extra, 24, 0, 0, 0});
}

// The images are crops of larger ones, whose other pixels must not matter.
TEST_P(Stages, NothingPastTheRightOrBottomEdgeIsRead) {
  const Shape shape = {45, 10, 16, -8, 0, 0};
  const Grey whole = noise(64, 20, 3);
  Grey part(shape.width, shape.height);
  for (int y = 0; y < shape.height; ++y) std::copy_n(&whole(0, y), shape.width, &part(0, y));
  const PaddedImage<std::uint8_t> image(whole, GetParam());
  const auto crop = image.view().crop({0, 0, shape.width, shape.height});
  const Buffer volume(45 * 10 * 16, GetParam());
  CensusDsi stage(shape.min_disparity);
  stage.run(crop, crop, {volume.as<std::uint8_t>(), 45, 10, 16, GetParam()});
  EXPECT_TRUE(same(volume.read<std::uint8_t>(), defined_dsi<std::uint8_t>(part, part, shape)));
}

TEST_P(Stages, ImagesWiderOrTallerThanAnyBlock) {
  check_both_stages({4096, 5, 16, 0, 0, 0});
  check_both_stages({10, 4096, 2, 0, 0, 0});
}

TEST_P(Stages, TheVolumeIsWrittenToItsLastCell) {
  const Grey flat(33, 5, 7);
  const std::vector<std::uint16_t> cells = dsi_of<std::uint16_t>(flat, flat, {33, 5, 24, 0, 0, 0});
  EXPECT_EQ(cells.back(), 0);
  EXPECT_EQ(std::count(cells.begin(), cells.end(), Buffer::kPoison * 0x101), 0);
}

TEST_P(Stages, OneObjectServesManyBuffersAndSizes) {
  CensusDsi stage;
  std::vector<std::unique_ptr<PaddedImage<std::uint8_t>>> kept;
  for (int i = 0; i < 20; ++i) {
    const Shape shape = {32, 3 + i / 2, 8, 0, 0, 0};
    const Grey image = noise(shape.width, shape.height, i);
    kept.push_back(std::make_unique<PaddedImage<std::uint8_t>>(image, GetParam()));
    const Buffer volume(32 * shape.height * 8, GetParam());
    stage.run(kept.back()->view(), kept.back()->view(),
              {volume.as<std::uint8_t>(), 32, shape.height, 8, GetParam()});
    EXPECT_TRUE(same(volume.read<std::uint8_t>(), defined_dsi<std::uint8_t>(image, image, shape)));
  }
}

INSTANTIATE_TEST_SUITE_P(On, Stages, ::testing::Values(Memory::Host, Memory::Device),
                         [](const ::testing::TestParamInfo<Memory>& memory) {
                           return memory.param == Memory::Host ? "Cpu" : "Gpu";
                         });

TEST(CensusWord, BitsAreShiftedInFromTheRightInRowMajorOrder) {
  static_assert(sizeof(rules::CentreCensus::Descriptor) == 8, "on 32-bit platforms too");
  Grey image(9, 7, 100);
  image(0, 0) = image(7, 6) = 99;
  image(1, 0) = 101;
  EXPECT_EQ(rules::CentreCensus::at(plane_of(image), 4, 3), (1ULL << 62) + 2);
}

TEST(StageErrors, NameTheCause) {
  const Grey image(8, 4);
  std::vector<std::uint8_t> cells(8 * 4 * 4);
  using Volume = VolumeView<std::uint8_t>;
  const auto dsi_error = [&](const Volume& volume) {
    return error_of([&] { CensusDsi().run(image, image, volume); });
  };
  EXPECT_EQ(dsi_error({cells.data(), 4, 8, 2}), "the volume is 4x8, but the images are 8x4");
  EXPECT_EQ(dsi_error({cells.data(), 8, 4, 513}), "disparities is 513, but must be 1 to 512");
  EXPECT_TRUE(contains(dsi_error({cells.data(), 8, 4, 2, Memory::Device}), "all on the device"));
  const Volume from(cells.data(), 8, 4, 2);
  EXPECT_TRUE(contains(error_of([&] { transpose(from, {&cells[63], 4, 8, 2}); }), "overlap"));
  EXPECT_TRUE(contains(error_of([&] { transpose(from, {&cells[64], 8, 4, 2}); }), "must be 4x8x2"));
}

TEST(StageErrorsOnGpu, AHostPointerIsRefusedByName) {
  SKIP_WITHOUT_GPU();
  std::vector<std::uint8_t> cells(2);
  const VolumeView<std::uint8_t> from(&cells[0], 1, 1, 1, Memory::Device);
  EXPECT_TRUE(contains(error_of([&] {
                         transpose(from, {&cells[1], 1, 1, 1, Memory::Device});
                       }),
                       "transpose: the source volume is marked as device memory"));
}

}  // namespace
}  // namespace test
}  // namespace cstereo
