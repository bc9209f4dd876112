// Files of images, disparity, depth and points, and folders of pairs. Link cstereo::io.
//
// Every function may be called from any thread. A failure throws Error with one line that names the
// file. Nothing is printed, but by libpng for a PNG that is malformed and yet has the right
// checksums. Files are written whole or not at all.
#pragma once

#include <opencv2/core/core.hpp>
#include <string>
#include <vector>

#include "cstereo/api.h"
#include "cstereo/depth.h"
#include "cstereo/disparity.h"
#include "cstereo/error.h"
#include "cstereo/image.h"
#include "cstereo/stages.h"

namespace cstereo {

/// Reads a PNG, JPEG, TIFF, WebP, PGM, PPM or BMP file, told apart by content, as an 8-bit or
/// 16-bit grey or BGR matrix that input_of() takes. A palette is expanded and alpha is dropped. A
/// damaged or truncated file is refused, as is one over 1 GiB or with a side over kMaxImageSide.
CSTEREO_API cv::Mat read_image(const std::string& path);

/// The same for the bytes of such a file. Errors call it `name`.
CSTEREO_API cv::Mat decode_image(const std::string& name, const std::string& bytes);

/// The size of the image in such a file, from its header: no pixel is decoded. A pipe is read to
/// its end.
CSTEREO_API cv::Size read_image_size(const std::string& path);

/// How a JPEG, PNG, TIFF or WebP file asks viewers to turn or mirror it: EXIF's orientation, 2 to
/// 8, or 1 for not at all. read_image never does so, because a calibration describes the sensor's
/// pixels.
CSTEREO_API int read_orientation(const std::string& path);

/// The bytes of an image file in the format that the extension of `path` names: .png, .jpg, .tif,
/// .pgm (grey), .ppm (colour) or .bmp. JPEG and BMP hold 8 bits only.
CSTEREO_API std::string encode_image(const std::string& path, const cv::Mat& image);
CSTEREO_API void write_image(const std::string& path, const cv::Mat& image);

/// Throws OptionError if encode_image would refuse this path for a matrix of `type` (CV_8UC3, say).
CSTEREO_API void require_image_format(const std::string& path, int type);

/// Reads such a file as a Pipeline's mask: 255 where it is more than half as bright as its
/// brightest pixel, and 0 elsewhere.
CSTEREO_API Image<std::uint8_t> read_mask(const std::string& path);

/// Reads a map in either format below, in pixels, with infinity where it has no value.
CSTEREO_API Image<float> read_disparity(const std::string& path);

/// The bytes of a map in the format that the extension of `path` names:
/// - .png, KITTI's: 16 bits, disparity x 256, and 0 for no value, so a disparity of 0 is stored
///   as 1. It holds disparities from 0 to under 256; others are refused.
/// - .pfm, Middlebury's: floats, and infinity for no value.
CSTEREO_API std::string encode_disparity(const std::string& path, ImageView<const Disparity> map);
CSTEREO_API void write_disparity(const std::string& path, ImageView<const Disparity> map);

/// Throws OptionError if `path` names no map format, or one that cannot hold this search range.
CSTEREO_API void require_disparity_format(const std::string& path, int min_disparity,
                                          int disparities);

/// The bytes of a depth image, given in metres, in the format that the extension of `path` names:
/// - .png: 16 bits, in millimetres, and 0 where the depth is unknown or over 65.535 m.
/// - .pfm: the floats as they are.
CSTEREO_API std::string encode_depth(const std::string& path, ImageView<const float> depth_m);
CSTEREO_API void write_depth(const std::string& path, ImageView<const float> depth_m);

/// The bytes of a coloured cloud, in the binary format that the extension of `path` names:
/// - .ply: the points that have a position, row by row.
/// - .pcd, PCL's: organised, with a point for every pixel and NaN where there is no position.
CSTEREO_API std::string encode_cloud(const std::string& path, ImageView<const CloudPoint> points);
CSTEREO_API void write_cloud(const std::string& path, ImageView<const CloudPoint> points);

/// These throw OptionError if `path` names no such format.
CSTEREO_API void require_depth_format(const std::string& path);
CSTEREO_API void require_cloud_format(const std::string& path);

/// The bytes of a NumPy .npy file of uint8 with the shape (height, width, disparities).
CSTEREO_API std::string encode_npy(VolumeView<const std::uint8_t> volume);

/// The paths of one pair's images.
struct PairFiles {
  std::string left, right;
};

struct ImagePair {
  cv::Mat left, right;
};

/// Reads two images of one size and bit depth. If only one has colour, the other is made BGR too.
CSTEREO_API ImagePair read_pair(const PairFiles& files);

/// The names of the files in a folder that have an image extension, in natural order.
CSTEREO_API std::vector<std::string> list_images(const std::string& folder);

struct PairListing {
  std::vector<PairFiles> pairs;       ///< In natural order: 2.png comes before 10.png.
  std::vector<std::string> unpaired;  ///< The paths of images that have no partner.
};

/// Pairs the images of two folders by name, never by position, so a missing file shifts nothing.
/// Names may differ in extension, zero padding and a mark of the side (left01 and right01, 7_L and
/// 7_R). If that pairs nothing, the last number in each name decides (cam0_15 and cam1_15). One
/// folder may be given twice if its names carry the marks. Files that are hidden, or have no image
/// extension, are ignored. Throws if there is no pair at all.
CSTEREO_API PairListing list_pairs(const std::string& left_folder, const std::string& right_folder);

}  // namespace cstereo
