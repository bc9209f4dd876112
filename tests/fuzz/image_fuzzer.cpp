// Every image and map format.
#include "cstereo/image.h"
#include "lib/io/decode.h"
#include "tests/fuzz/harness.h"

void cstereo::fuzzing::fuzz(const std::string& input) {
  const io::Decoded header = io::decode(input, io::Extent::Header);
  require(header.orientation >= 1 && header.orientation <= 8, "the orientation is one of EXIF's");
  const cv::Mat image = io::decode_file(file_of(input), io::Extent::Pixels).pixels;
  require(!image.empty() && image.cols <= kMaxImageSide && image.rows <= kMaxImageSide,
          "the size is within the limit");
  require(image.size() == header.size, "the header gives the image's size");
  require(image.channels() == 1 || image.channels() == 3, "the image is grey or BGR");
}
