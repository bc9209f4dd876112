#include <cmath>

#include "cstereo/io.h"
#include "tests/common/environment.h"
#include "tests/common/matrices.h"

namespace cstereo {
namespace test {
namespace {

using Names = std::vector<std::string>;
using Floats = std::vector<float>;

TEST(DisparityFile, PngKeepsZeroApartFromInvalid) {
  const TempFolder folder;
  const Disparity values[] = {kInvalidDisparity, 0, 17, 4095};
  write_disparity(folder / "a.png", {values, 4, 1});
  EXPECT_TRUE(same_matrix(read_image(folder / "a.png"),
                          cv::Mat_<std::uint16_t>({1, 4}, {0, 1, 272, 65520})));
  EXPECT_EQ(read_disparity(folder / "a.png").pixels(),
            (Floats{INFINITY, 1 / 256.F, 1.0625F, 255.9375F}));
}

TEST(DisparityFile, PngRefusesWhatItCannotHold) {
  for (const Disparity value : {-1, 4096}) {
    EXPECT_TRUE(contains(error_of([&] { encode_disparity("a.png", {&value, 1, 1}); }), ".pfm"));
  }
  EXPECT_NO_THROW(require_disparity_format("a.png", 0, 256));
  EXPECT_NO_THROW(require_disparity_format("a.PFM", -100, 512));
  EXPECT_THROW(require_disparity_format("a.png", 1, 256), OptionError);
  EXPECT_THROW(require_disparity_format("a.png", -1, 16), OptionError);
  EXPECT_THROW(require_disparity_format("a.jpg", 0, 16), OptionError);
}

TEST(DisparityFile, PfmHoldsAnyValueOfAPitchedMap) {
  const TempFolder folder;
  const Disparity values[] = {-24, 0, 99, kInvalidDisparity, 8000, 99};
  write_disparity(folder / "a.pfm", {values, 2, 2, 6});
  EXPECT_EQ(read_disparity(folder / "a.pfm").pixels(), (Floats{-1.5F, 0, INFINITY, 500}));
}

TEST(DisparityFile, PfmIsBottomRowFirstInEitherByteOrder) {
  const TempFolder folder;
  const std::string little("\0\0\x80\x3f\0\0\xc0\x7f\0\0\0\x40", 12);
  const std::string big("\x3f\x80\0\0\x7f\xc0\0\0\x40\0\0\0", 12);
  for (const std::string& bytes : {"Pf\n1 3\n-1.0\n" + little, "Pf\n1 3\n1\n" + big}) {
    EXPECT_EQ(read_disparity(folder.write("a.pfm", bytes)).pixels(), (Floats{2, INFINITY, 1}));
    const std::string cut = folder.write("cut.pfm", bytes.substr(0, bytes.size() - 1));
    EXPECT_TRUE(contains(error_of([&] { read_disparity(cut); }), "truncated"));
  }
}

TEST(DisparityFile, AnEightBitImageIsNoMap) {
  const TempFolder folder;
  write_image(folder / "a.png", noise_matrix(2, 2, CV_8UC1));
  EXPECT_TRUE(contains(error_of([&] { read_disparity(folder / "a.png"); }), "16-bit grey"));
}

// Each pair as "left+right", then each unpaired file's name.
Names listing_of(const Names& files, const char* left = "l", const char* right = "r") {
  const TempFolder folder;
  for (const std::string& name : files) folder.write(name, "");
  const PairListing listing = list_pairs(folder / left, folder / right);
  Names names;
  for (const PairFiles& pair : listing.pairs) {
    names.push_back(support::name_of(pair.left) + "+" + support::name_of(pair.right));
  }
  for (const std::string& path : listing.unpaired) names.push_back(support::name_of(path));
  return names;
}

TEST(Pairs, ComeInNaturalOrderWithoutStrayFiles) {
  EXPECT_EQ(listing_of({"l/10.png", "l/2.PNG", "l/Thumbs.db", "l/._2.PNG", "l/old.png/1.png",
                        "r/10.png", "r/002.jpg", "r/times.txt"}),
            (Names{"2.PNG+002.jpg", "10.png+10.png"}));
}

TEST(Pairs, AMissingPartnerIsNamedAndShiftsNothing) {
  EXPECT_EQ(
      listing_of({"l/left01.png", "l/left02.png", "l/left03.png", "r/right01.png", "r/right03.png",
                  "r/right04.png"}),
      (Names{"left01.png+right01.png", "left03.png+right03.png", "left02.png", "right04.png"}));
}

TEST(Pairs, SidesMayBeMarkedInManyWays) {
  EXPECT_EQ(listing_of({"l/hall_L.png", "l/imgL.png", "l/x_leftImg.png", "r/hall_R.png",
                        "r/imgR.png", "r/x_rightImg.png"}),
            (Names{"hall_L.png+hall_R.png", "imgL.png+imgR.png", "x_leftImg.png+x_rightImg.png"}));
  EXPECT_EQ(listing_of({"l/cam0_1.png", "l/cam0_2.png", "r/cam1_2.png"}),
            (Names{"cam0_2.png+cam1_2.png", "cam0_1.png"}));
}

TEST(Pairs, OneFolderMayHoldBothSides) {
  EXPECT_EQ(listing_of({"d/left1.png", "d/right1.png", "d/board.png"}, "d", "d"),
            (Names{"left1.png+right1.png"}));
  EXPECT_TRUE(contains(error_of([] { listing_of({"d/1.png"}, "d", "d"); }), "with 'left'"));
}

TEST(Pairs, DoubtIsNeverSettledByGuessing) {
  EXPECT_EQ(listing_of({"l/1.png", "l/2.png", "r/1.png", "r/2.jpg", "r/2.tif"}),
            (Names{"1.png+1.png", "2.png", "2.jpg", "2.tif"}));
  EXPECT_TRUE(contains(error_of([] { listing_of({"l/100.png", "r/101.png"}); }), "has a partner"));
  EXPECT_TRUE(contains(error_of([] { listing_of({"l/1.png", "r/a.txt"}); }), "holds no images"));
}

}  // namespace
}  // namespace test
}  // namespace cstereo
