#include <png.h>
#include <tiffio.h>
#include <unistd.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "cstereo/io.h"
#include "lib/io/encode.h"
#include "tests/common/environment.h"
#include "tests/common/matrices.h"

namespace cstereo {
namespace test {
namespace {

// One of the fuzzer's first inputs, which Pillow and tifffile wrote.
std::string seed(const std::string& name) {
  return source_path("tests/fuzz/seeds/image/" + name);
}

class ImageFile : public ::testing::Test {
 protected:
  void SetUp() override { ::testing::internal::CaptureStderr(); }
  void TearDown() override { EXPECT_EQ(::testing::internal::GetCapturedStderr(), ""); }

  cv::Mat read_bytes(const std::string& bytes) { return read_image(folder.write("file", bytes)); }

  std::string refusal(const std::string& bytes) {
    return error_of([&] { read_bytes(bytes); });
  }

  void expect_as_opencv_reads(const std::string& bytes, bool grey = false) {
    cv::Mat expected = cv::imread(folder.write("theirs", bytes), cv::IMREAD_UNCHANGED);
    if (expected.channels() == 4) {
      cv::cvtColor(expected, expected, grey ? cv::COLOR_BGRA2GRAY : cv::COLOR_BGRA2BGR);
    }
    EXPECT_TRUE(same_matrix(read_bytes(bytes), expected));
  }

  // A TIFF of 20x18 pixels whose layout the caller completes and fills.
  cv::Mat read_tiff(int bits, int meaning, const std::function<void(TIFF*)>& fill) {
    TIFF* tiff = TIFFOpen((folder / "a.tif").c_str(), "wb");
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, 20);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 18);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, bits);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, meaning);
    fill(tiff);
    TIFFClose(tiff);
    return read_image(folder / "a.tif");
  }

  TempFolder folder;
};

TEST_F(ImageFile, LosslessFormatsKeepEverySample) {
  const std::vector<std::pair<int, std::vector<std::string>>> cases = {
      {CV_8UC1, {".png", ".tif", ".pgm", ".bmp"}},
      {CV_8UC3, {".PNG", ".tiff", ".ppm", ".bmp"}},
      {CV_16UC1, {".png", ".tif", ".pgm"}},
      {CV_16UC3, {".png", ".tif", ".ppm"}}};
  for (const auto& kind : cases) {
    for (const std::string& extension : kind.second) {
      const cv::Mat image = noise_matrix(37, 11, kind.first);
      const std::string path = folder / ("an imäge" + extension);
      write_image(path, image);
      EXPECT_TRUE(same_matrix(read_image(path), image)) << extension;
      EXPECT_TRUE(same_matrix(cv::imread(path, cv::IMREAD_UNCHANGED), image)) << extension;
    }
  }
}

TEST_F(ImageFile, JpegIsWrittenAndReadAsByOpenCv) {
  for (const int type : {CV_8UC1, CV_8UC3}) {
    const cv::Mat image = noise_matrix(370, 210, type)({1, 1, 367, 207});
    cv::imwrite(folder / "a.jpg", image);
    EXPECT_TRUE(encode_image("a.jpg", image) == contents_of(folder / "a.jpg"));
    expect_as_opencv_reads(contents_of(folder / "a.jpg"));
  }
  EXPECT_TRUE(contains(error_of([] { encode_image("a.jpg", cv::Mat::zeros(1, 70000, CV_8U)); }),
                       "cannot write a.jpg: Maximum supported image dimension"));
}

TEST_F(ImageFile, EveryKindOfPngIsReadAsByOpenCv) {
  const std::vector<std::pair<int, std::vector<int>>> depths_of_kinds = {
      {PNG_COLOR_TYPE_GRAY, {1, 2, 4, 8, 16}},
      {PNG_COLOR_TYPE_PALETTE, {1, 2, 4, 8}},
      {PNG_COLOR_TYPE_GRAY_ALPHA, {8, 16}},
      {PNG_COLOR_TYPE_RGB, {8, 16}},
      {PNG_COLOR_TYPE_RGB_ALPHA, {8, 16}}};
  const cv::Mat palette = noise_matrix(256, 1, CV_8UC3);
  cv::Mat rows = noise_matrix(8 * 13, 11, CV_8UC1);
  for (const auto& kind : depths_of_kinds) {
    for (const int bits : kind.second) {
      for (const int interlace : {PNG_INTERLACE_NONE, PNG_INTERLACE_ADAM7}) {
        SCOPED_TRACE(cv::format("kind %d, %d bits, interlace %d", kind.first, bits, interlace));
        std::FILE* file = std::fopen((folder / "a.png").c_str(), "wb");
        png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
        png_infop info = png_create_info_struct(png);
        png_init_io(png, file);
        png_set_compression_buffer_size(png, 32);  // The data lies in many chunks.
        png_set_IHDR(png, info, 13, rows.rows, bits, kind.first, interlace, 0, 0);
        if (kind.first == PNG_COLOR_TYPE_PALETTE) {
          png_set_PLTE(png, info, palette.ptr<png_color>(), 1 << bits);
        }
        png_write_info(png, info);
        for (int pass = png_set_interlace_handling(png); pass > 0; --pass) {
          for (int y = 0; y < rows.rows; ++y) png_write_row(png, rows.ptr(y));
        }
        png_write_end(png, info);
        png_destroy_write_struct(&png, &info);
        std::fclose(file);
        expect_as_opencv_reads(contents_of(folder / "a.png"),
                               kind.first == PNG_COLOR_TYPE_GRAY_ALPHA);
      }
    }
  }
}

TEST_F(ImageFile, APngWhoseChecksumsHoldButWhoseRowsDoNotIsRefused) {
  const std::string tall = encode_image(".png", noise_matrix(8, 9, CV_8UC1));
  const std::string low = encode_image(".png", noise_matrix(8, 8, CV_8UC1));
  const std::size_t header = 33;
  EXPECT_TRUE(contains(refusal(tall.substr(0, header) + low.substr(header)), "PNG is damaged"));
  std::string garbled = tall.substr(0, header);
  io::append_png_chunk("IDAT", "no zlib stream", 14, garbled);
  io::append_png_chunk("IEND", "", 0, garbled);
  EXPECT_TRUE(contains(refusal(garbled), "PNG is damaged"));
}

TEST_F(ImageFile, EveryKindOfBmpIsReadAsByOpenCv) {
  using io::bytes_of;
  const auto noise = [](int count) {
    return std::string(noise_matrix(count, 1, CV_8U).ptr<char>(), count);
  };
  const auto masks = [](int red, int green, int blue) {
    return bytes_of(red, 4) + bytes_of(green, 4) + bytes_of(blue, 4);
  };
  const auto check = [&](int bits, const std::string& table) {
    for (const int height : {5, -5}) {
      SCOPED_TRACE(cv::format("%d bits, a table of %zu, height %d", bits, table.size(), height));
      const bool masked = bits > 8 && !table.empty();
      expect_as_opencv_reads("BM" + std::string(8, 0) + bytes_of(54 + table.size(), 4) +
                             bytes_of(40, 4) + bytes_of(13, 4) + bytes_of(height, 4) +
                             bytes_of(1, 2) + bytes_of(bits, 2) + bytes_of(masked ? 3 : 0, 4) +
                             std::string(12, 0) + bytes_of(masked ? 0 : table.size() / 4, 4) +
                             bytes_of(0, 4) + table + noise(4 * 13 * 5));
    }
  };
  for (const int bits : {1, 4, 8}) {
    check(bits, noise(4 << bits));
    check(bits, bytes_of(0x070707, 4) + bytes_of(0xe0e0e0, 4));
  }
  for (const int bits : {16, 24, 32}) check(bits, "");
  check(16, masks(0xf800, 0x7e0, 0x1f));
  check(16, masks(0x7c00, 0x3e0, 0x1f));
  check(32, masks(0xff0000, 0xff00, 0xff));
  expect_as_opencv_reads(contents_of(seed("alpha.bmp")));
}

TEST_F(ImageFile, WebpIsReadAndItsTruncationsAreRefused) {
  const cv::Mat image = noise_matrix(37, 21, CV_8UC3);
  for (const int quality : {90, 101}) {  // Over 100 is lossless.
    cv::imwrite(folder / "a.webp", image, {cv::IMWRITE_WEBP_QUALITY, quality});
    const cv::Mat expected = quality > 100 ? image : cv::imread(folder / "a.webp");
    EXPECT_TRUE(same_matrix(read_image(folder / "a.webp"), expected));
    EXPECT_EQ(read_image_size(folder / "a.webp"), image.size());
    const std::string bytes = contents_of(folder / "a.webp");
    for (std::size_t size = 12; size < bytes.size(); size += 13) {
      ASSERT_TRUE(contains(refusal(bytes.substr(0, size)), "truncated")) << size;
    }
  }
  EXPECT_EQ(list_images(folder.path()), std::vector<std::string>{"a.webp"});
  std::string extended = contents_of(seed("alpha.webp"));
  EXPECT_EQ(read_bytes(extended).type(), CV_8UC3);
  EXPECT_TRUE(contains(refusal(extended.replace(24, 2, "\xff\xff")), "65536x5, but each side"));
}

TEST_F(ImageFile, TheSizeComesFromTheHeaderAlone) {
  const cv::Mat image = noise_matrix(400, 300, CV_8UC3);
  for (const char* name : {".png", ".jpg", ".ppm", ".bmp"}) {
    const std::string start = folder.write("start", encode_image(name, image).substr(0, 1000));
    EXPECT_EQ(read_image_size(start), image.size()) << name;
    ASSERT_EQ(::truncate(start.c_str(), (1 << 30) + 1), 0);  // Too large to be read whole.
    EXPECT_EQ(read_image_size(start), image.size()) << name;
  }
  write_image(folder / "a.tif", image);  // Its header is at its end.
  EXPECT_EQ(read_image_size(folder / "a.tif"), image.size());
  const std::string huge = folder.write("huge", "P5 90000 90000 255\n");
  EXPECT_TRUE(contains(error_of([&] { read_image_size(huge); }), huge + ": it is 90000x90000"));
}

TEST_F(ImageFile, AlphaIsDropped) {
  for (const int type : {CV_8UC4, CV_16UC4}) {
    const cv::Mat image = noise_matrix(9, 5, type);
    cv::Mat colours(image.size(), CV_MAKETYPE(image.depth(), 3));
    cv::mixChannels(image, colours, {0, 0, 1, 1, 2, 2});
    for (const char* name : {"a.png", "a.tif"}) {
      cv::imwrite(folder / name, image);
      EXPECT_TRUE(same_matrix(read_image(folder / name), colours)) << name;
    }
  }
}

TEST_F(ImageFile, PngWithAPaletteOrGreyAndAlpha) {
  const auto read_png = [&](int format, const uchar* pixels, const uchar* palette) {
    png_image png = {};
    png.version = PNG_IMAGE_VERSION;
    png.width = png.colormap_entries = 2;
    png.height = 1;
    png.format = format;
    png_image_write_to_file(&png, (folder / "a.png").c_str(), 0, pixels, 0, palette);
    return read_image(folder / "a.png");
  };
  const uchar indices[] = {1, 0}, palette[] = {1, 2, 3, 255, 4, 5, 6, 9}, greys[] = {7, 0, 8, 99};
  EXPECT_TRUE(same_matrix(read_png(PNG_FORMAT_RGBA_COLORMAP, indices, palette),
                          cv::Mat_<uchar>({1, 6}, {6, 5, 4, 3, 2, 1}).reshape(3)));
  EXPECT_TRUE(
      same_matrix(read_png(PNG_FORMAT_GA, greys, nullptr), cv::Mat_<uchar>({1, 2}, {7, 8})));
}

TEST_F(ImageFile, TiledBigEndianTiff) {
  const cv::Mat whole = noise_matrix(32, 32, CV_16UC1);
  const cv::Mat image = read_tiff(16, PHOTOMETRIC_MINISBLACK, [&](TIFF* tiff) {
    TIFFSetField(tiff, TIFFTAG_TILEWIDTH, 16);
    TIFFSetField(tiff, TIFFTAG_TILELENGTH, 16);
    for (int i = 0; i < 4; ++i) {
      TIFFWriteEncodedTile(tiff, i, whole({i % 2 * 16, i / 2 * 16, 16, 16}).clone().data, 512);
    }
  });
  EXPECT_TRUE(same_matrix(image, whole({0, 0, 20, 18})));
}

TEST_F(ImageFile, TiffInPlanesIsNotDarkenedByItsAlpha) {
  for (const int depth : {CV_8U, CV_16U}) {
    std::vector<cv::Mat> planes;
    cv::split(noise_matrix(20, 18, CV_MAKETYPE(depth, 4)), planes);
    const int bytes = planes[0].elemSize();
    const cv::Mat image = read_tiff(8 * bytes, PHOTOMETRIC_RGB, [&](TIFF* tiff) {
      const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
      TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 4);
      TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &alpha);
      TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE);
      TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_LZW);
      for (int i = 0; i < 4; ++i) {
        TIFFWriteEncodedStrip(tiff, i, planes[i].clone().data, 20 * 18 * bytes);
      }
    });
    cv::Mat expected;
    cv::merge(std::vector<cv::Mat>{planes[2], planes[1], planes[0]}, expected);
    EXPECT_TRUE(same_matrix(image, expected)) << bytes;
  }
}

TEST_F(ImageFile, TiffWithAPalette) {
  cv::Mat indices = noise_matrix(20, 18, CV_8UC1);
  std::uint16_t ramp[256], none[256] = {};
  for (int i = 0; i < 256; ++i) ramp[i] = i * 257;
  const cv::Mat image = read_tiff(8, PHOTOMETRIC_PALETTE, [&](TIFF* tiff) {
    TIFFSetField(tiff, TIFFTAG_COLORMAP, ramp, none, none);
    TIFFWriteEncodedStrip(tiff, 0, indices.data, indices.total());
  });
  cv::Mat red;
  cv::extractChannel(image, red, 2);
  EXPECT_TRUE(same_matrix(red, indices));
}

TEST_F(ImageFile, TiffThatDoesNotSayWhatZeroMeansIsNotInverted) {
  cv::Mat grey = noise_matrix(20, 18, CV_8UC1);
  const cv::Mat image = read_tiff(8, PHOTOMETRIC_MINISBLACK, [&](TIFF* tiff) {
    TIFFUnsetField(tiff, TIFFTAG_PHOTOMETRIC);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_VOID);
    TIFFWriteEncodedStrip(tiff, 0, grey.data, grey.total());
  });
  EXPECT_TRUE(same_matrix(image, grey));
}

// In a new process, because the first TIFF that is read or written installs handlers.
TEST(TiffDeathTest, TheProgramsOwnMessagesStillReachItsHandler) {
  ::testing::FLAGS_gtest_death_test_style = "threadsafe";
  const auto count_messages = [] {
    static int messages = 0;
    TIFFSetErrorHandler([](const char*, const char*, va_list) { ++messages; });
    const TempFolder folder;
    error_of([&] { read_image(folder.write("a.tif", "II*")); });
    messages *= 10;
    TIFFOpen((folder / "none.tif").c_str(), "r");
    return messages;
  };
  EXPECT_EXIT(std::_Exit(count_messages()), ::testing::ExitedWithCode(1), "");
}

TEST_F(ImageFile, AnOrientationIsReportedAndNeverApplied) {
  const std::vector<std::pair<const char*, int>> files = {
      {"alpha.png", 6}, {"progressive.jpg", 6}, {"tiled_big.tif", 3}, {"palette.png", 1},
      {"grey.jpg", 1},  {"lzw.tif", 1},         {"colour.bmp", 1},    {"alpha.webp", 6}};
  for (const auto& file : files) {
    EXPECT_EQ(read_orientation(seed(file.first)), file.second) << file.first;
    EXPECT_EQ(read_image(seed(file.first)).size(), cv::Size(6, 5)) << file.first;
  }

  // libtiff would turn a layout that it converts, such as one of four bits.
  for (int orientation = 1; orientation <= 8; ++orientation) {
    const cv::Mat image = read_tiff(4, PHOTOMETRIC_MINISBLACK, [&](TIFF* tiff) {
      uchar pixels[10 * 18] = {0xf0};
      TIFFSetField(tiff, TIFFTAG_ORIENTATION, orientation);
      TIFFWriteEncodedStrip(tiff, 0, pixels, sizeof pixels);
    });
    EXPECT_EQ(image.at<uchar>(0, 0), 255) << orientation;
    EXPECT_EQ(read_orientation(folder / "a.tif"), orientation);
  }
}

TEST_F(ImageFile, AJpegOfEndlessScansIsRefused) {
  std::string jpeg = contents_of(seed("progressive.jpg"));
  const std::size_t first = jpeg.find("\xff\xda");
  const std::string scan = jpeg.substr(first, jpeg.find("\xff\xc4", first) - first);
  for (int i = 0; i < 100; ++i) jpeg.insert(first, scan);
  EXPECT_TRUE(contains(refusal(jpeg), "over 100 progressive scans"));
}

TEST_F(ImageFile, PgmAsPeopleSaveIt) {
  const cv::Mat expected = cv::Mat_<uchar>({1, 2}, {10, 32});
  EXPECT_TRUE(same_matrix(read_bytes("P5\n# by a camera\n2 1\n255\n\n "), expected));
  EXPECT_TRUE(same_matrix(read_bytes("P5\r\n2 1\r\n255\r\n\n "), expected));
  EXPECT_TRUE(same_matrix(read_bytes("P2 2 1 255 10 32"), expected));
  EXPECT_TRUE(same_matrix(read_bytes("P5 2 1 255 \n\n "), expected));
  EXPECT_TRUE(same_matrix(read_bytes("P5 2# wide\n1 255# bright\n\n "), expected));
  EXPECT_TRUE(same_matrix(read_bytes("P5 2 1 255 \n \n"), cv::Mat_<uchar>({1, 2}, {32, 10})));
  EXPECT_TRUE(same_matrix(read_bytes("P5 2 1 255 \n "), expected));
  EXPECT_TRUE(contains(refusal("P2 2 1 255 10 300"), "a sample of 300"));
  EXPECT_TRUE(contains(refusal("P2 2 1 1023 10 -1"), "a sample of -1"));
  EXPECT_EQ(read_bytes("P5 1 1 1023\n\x03\x01").at<std::uint16_t>(0), 769);
}

TEST_F(ImageFile, EveryTruncationIsRefusedInOneLine) {
  for (const char* name : {".png", ".jpg", ".tif", ".ppm", ".bmp"}) {
    const std::string bytes = encode_image(name, noise_matrix(16, 12, CV_8UC3));
    for (std::size_t size = 0; size + 8 < bytes.size(); size += 7) {
      const std::string message = refusal(bytes.substr(0, size));
      ASSERT_TRUE(contains(message, "cannot read " + folder / "file")) << name << " at " << size;
      ASSERT_EQ(message.find('\n'), std::string::npos);
    }
    EXPECT_TRUE(contains(refusal(bytes.substr(0, bytes.size() - 100)), "truncated")) << name;
  }
}

TEST_F(ImageFile, ABmpThatEndsWithinItsPaletteIsRefusedQuietly) {
  std::string bmp = encode_image(".bmp", cv::Mat::zeros(1, 1, CV_8U));
  bmp[10] -= 14;  // The pixels' offset, as if it were counted from the end of the file header.
  EXPECT_TRUE(contains(refusal(bmp.substr(0, bmp.size() - 14)), "truncated"));
}

TEST_F(ImageFile, DamageGivesAnImageOrAnErrorAndNeverPrints) {
  cv::RNG random(7);
  int refused = 0;
  for (const char* name : {".png", ".jpg", ".tif", ".pgm", ".bmp"}) {
    const std::string clean = encode_image(name, noise_matrix(8, 8, CV_8UC1));
    for (int trial = 0; trial < 200; ++trial) {
      std::string bytes = clean;
      bytes[random.uniform(0, std::min<int>(bytes.size(), 200))] ^= 1 << random.uniform(0, 8);
      refused += refusal(bytes) != "no error";
    }
  }
  EXPECT_GT(refused, 200);
}

TEST_F(ImageFile, RefusalsNameTheCause) {
  EXPECT_TRUE(contains(error_of([&] { read_image(folder / "none.png"); }), "No such file"));
  EXPECT_TRUE(contains(error_of([&] { read_image(folder.path()); }), "Is a directory"));
  EXPECT_TRUE(contains(refusal(""), "empty"));
  EXPECT_TRUE(contains(refusal("<html>"), "not a PNG"));
  EXPECT_TRUE(contains(refusal("Pf 1 1 -1\n1234"), "floats"));
  EXPECT_TRUE(contains(refusal("P5 90000 90000 255\n"), "90000x90000, but each side must be"));
  for (const char* name : {".png", ".jpg", ".tif", ".bmp"}) {
    EXPECT_TRUE(contains(refusal(encode_image(name, cv::Mat::zeros(1, 16385, CV_8U))), "16385x1"));
  }
}

TEST_F(ImageFile, APngHoldsEveryBitOfAnyImageOrPartOfOne) {
  for (const int type : {CV_8UC1, CV_8UC3, CV_16UC1, CV_16UC3}) {
    const cv::Mat whole = noise_matrix(500, 400, type);
    for (const cv::Mat& image : {whole, whole({3, 5, 37, 11}), whole({9, 9, 1, 1})}) {
      EXPECT_TRUE(same_matrix(decode_image("a.png", encode_image("a.png", image)), image));
    }
  }
}

TEST_F(ImageFile, AFormatThatWouldLoseBitsIsRefused) {
  EXPECT_THROW(write_image(folder / "a.jpg", noise_matrix(4, 4, CV_16UC1)), OptionError);
  EXPECT_THROW(write_image(folder / "a.gif", noise_matrix(4, 4, CV_8UC1)), OptionError);
  EXPECT_TRUE(support::list_folder(folder.path()).empty());
}

TEST_F(ImageFile, APairMustAgreeInSizeAndDepth) {
  const auto read_beside_grey = [&](const cv::Mat& right) {
    write_image(folder / "l.png", noise_matrix(8, 6, CV_8UC1));
    write_image(folder / "r.png", right);
    return read_pair({folder / "l.png", folder / "r.png"});
  };
  EXPECT_EQ(read_beside_grey(noise_matrix(8, 6, CV_8UC3)).left.type(), CV_8UC3);
  EXPECT_TRUE(contains(error_of([&] { read_beside_grey(noise_matrix(9, 6, CV_8UC1)); }),
                       "l.png is 8x6, but " + folder / "r.png is 9x6"));
  EXPECT_TRUE(
      contains(error_of([&] { read_beside_grey(noise_matrix(8, 6, CV_16UC1)); }), "16-bit"));
}

}  // namespace
}  // namespace test
}  // namespace cstereo
