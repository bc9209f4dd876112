#include <future>
#include <opencv2/imgproc/imgproc.hpp>

#include "cstereo/io.h"
#include "lib/base/size_text.h"
#include "lib/io/decode.h"
#include "lib/io/encode.h"
#include "lib/io/files.h"

namespace cstereo {
namespace {

std::vector<std::string> extensions_for(int type) {
  switch (type) {
    case CV_8UC1:
      return {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".pgm", ".bmp"};
    case CV_8UC3:
      return {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".ppm", ".bmp"};
    case CV_16UC1:
      return {".png", ".tif", ".tiff", ".pgm"};
    case CV_16UC3:
      return {".png", ".tif", ".tiff", ".ppm"};
    default:
      throw Error("an image to write must be 8-bit or 16-bit, and grey or BGR");
  }
}

std::string sides_text(const cv::Mat& image) {
  return size_text(image.cols, image.rows);
}

std::string depth_text(const cv::Mat& image) {
  return std::to_string(8 * image.elemSize1()) + "-bit";
}

cv::Mat of_integers(const std::string& name, const cv::Mat& image) {
  if (image.depth() == CV_32F) throw Error(name + " holds floats, not an 8-bit or 16-bit image");
  return image;
}

}  // namespace

cv::Mat read_image(const std::string& path) {
  return of_integers(path, io::decode_file(path, io::Extent::Pixels).pixels);
}

cv::Mat decode_image(const std::string& name, const std::string& bytes) {
  return of_integers(name, io::decode_naming(name, bytes, io::Extent::Pixels).pixels);
}

cv::Size read_image_size(const std::string& path) {
  return io::decode_file(path, io::Extent::Header).size;
}

// The tag may follow the pixels, so the whole file is read.
int read_orientation(const std::string& path) {
  const std::string bytes = support::read_file(path, io::kMaxFileBytes);
  try {
    return io::decode(bytes, io::Extent::Header).orientation;
  } catch (const Error&) {
    return 1;  // What is wrong with the file is for read_image to say.
  }
}

ImagePair read_pair(const PairFiles& files) {
  // A pipe may never end, so it waits until the left image is known to be good.
  const std::launch when = support::has_content(files.right)
                               ? std::launch::async | std::launch::deferred
                               : std::launch::deferred;
  std::future<cv::Mat> right = std::async(when, read_image, files.right);
  ImagePair pair;
  pair.left = read_image(files.left);
  pair.right = right.get();
  for (const auto describe : {sides_text, depth_text}) {
    if (describe(pair.left) == describe(pair.right)) continue;
    throw Error(files.left + " is " + describe(pair.left) + ", but " + files.right + " is " +
                describe(pair.right));
  }
  if (pair.left.channels() != pair.right.channels()) {
    cv::Mat& grey = pair.left.channels() == 1 ? pair.left : pair.right;
    cv::cvtColor(grey, grey, cv::COLOR_GRAY2BGR);
  }
  return pair;
}

void require_image_format(const std::string& path, int type) {
  std::string allowed;
  for (const std::string& extension : extensions_for(type)) {
    if (extension == support::extension_of(path)) return;
    allowed += " " + extension;
  }
  throw OptionError("cannot write " + path + ": its name must end in one of" + allowed);
}

std::string encode_image(const std::string& path, const cv::Mat& image) {
  if (image.empty()) throw Error("cannot write " + path + ": the image is empty");
  require_image_format(path, image.type());
  const std::string extension = support::extension_of(path);
  try {
    if (extension == ".png") return io::encode_png(image);
    if (extension == ".jpg" || extension == ".jpeg") return io::encode_jpeg(image);
    if (extension == ".tif" || extension == ".tiff") return io::encode_tiff(image);
    return extension == ".bmp" ? io::encode_bmp(image) : io::encode_pnm(image);
  } catch (const Error& error) {
    throw Error("cannot write " + path + ": " + error.what());
  } catch (const cv::Exception& error) {
    throw Error("cannot write " + path + ": " + error.err);
  }
}

void write_image(const std::string& path, const cv::Mat& image) {
  const std::string bytes = encode_image(path, image);
  support::write_file(path, bytes.data(), bytes.size());
}

}  // namespace cstereo
