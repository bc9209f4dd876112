// Depth images and point clouds.
#include <cmath>

#include "cstereo/io.h"
#include "kernels/rules/depth.h"
#include "lib/io/encode.h"
#include "lib/io/files.h"

namespace cstereo {
namespace {

using Cloud = ImageView<const CloudPoint>;

void require_extension(const std::string& path, const char* what, const char* one,
                       const char* other) {
  const std::string extension = support::extension_of(path);
  if (extension == one || extension == other) return;
  throw OptionError("cannot write " + path + ": " + what + "'s name must end in " + one + " or " +
                    other);
}

std::string encode_millimetres(const std::string& path, ImageView<const float> depth_m) {
  cv::Mat_<std::uint16_t> stored(depth_m.height, depth_m.width);
  for (int y = 0; y < depth_m.height; ++y) {
    std::transform(depth_m.row(y), depth_m.row(y) + depth_m.width, stored[y], rules::millimetres);
  }
  return encode_image(path, stored);
}

bool has_position(const CloudPoint& point) {
  return std::isfinite(point.x) && std::isfinite(point.y) && std::isfinite(point.z);
}

// PLY has no notion of a missing vertex, and many of its readers stumble on NaN.
std::string encode_ply(const Cloud& points) {
  std::size_t count = 0;
  for (int y = 0; y < points.height; ++y) {
    count += std::count_if(points.row(y), points.row(y) + points.width, has_position);
  }
  std::string bytes = std::string("ply\nformat binary_") +
                      (io::kLittleEndianHost ? "little" : "big") +
                      "_endian 1.0\ncomment metres; x right, y down, z forward\nelement vertex " +
                      std::to_string(count) +
                      "\nproperty float x\nproperty float y\nproperty float z\n"
                      "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n";
  constexpr std::size_t kVertexBytes = 3 * sizeof(float) + 3;
  bytes.reserve(bytes.size() + count * kVertexBytes);
  for (int y = 0; y < points.height; ++y) {
    for (int x = 0; x < points.width; ++x) {
      CloudPoint vertex = points(x, y);
      if (!has_position(vertex)) continue;
      std::swap(vertex.blue, vertex.red);
      bytes.append(reinterpret_cast<const char*>(&vertex), kVertexBytes);
    }
  }
  return bytes;
}

std::string encode_pcd(const Cloud& points) {
  const std::size_t count = static_cast<std::size_t>(points.width) * points.height;
  std::string bytes =
      "# metres; x right, y down, z forward\nVERSION 0.7\n"
      "FIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F F\nCOUNT 1 1 1 1\nWIDTH " +
      std::to_string(points.width) + "\nHEIGHT " + std::to_string(points.height) +
      "\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS " + std::to_string(count) + "\nDATA binary\n";
  bytes.reserve(bytes.size() + count * sizeof(CloudPoint));
  for (int y = 0; y < points.height; ++y) {
    bytes.append(reinterpret_cast<const char*>(points.row(y)), points.width * sizeof(CloudPoint));
  }
  return bytes;
}

}  // namespace

void require_depth_format(const std::string& path) {
  require_extension(path, "a depth image", ".png", ".pfm");
}

std::string encode_depth(const std::string& path, ImageView<const float> depth_m) {
  require_depth_format(path);
  io::require_host_pixels(path, "the depth image", depth_m);
  if (support::extension_of(path) == ".png") return encode_millimetres(path, depth_m);
  return io::encode_pfm(depth_m, [](float metres) { return metres; });
}

void write_depth(const std::string& path, ImageView<const float> depth_m) {
  const std::string bytes = encode_depth(path, depth_m);
  support::write_file(path, bytes.data(), bytes.size());
}

void require_cloud_format(const std::string& path) {
  require_extension(path, "a point cloud", ".ply", ".pcd");
}

std::string encode_cloud(const std::string& path, ImageView<const CloudPoint> points) {
  require_cloud_format(path);
  io::require_host_pixels(path, "the cloud", points);
  return support::extension_of(path) == ".ply" ? encode_ply(points) : encode_pcd(points);
}

void write_cloud(const std::string& path, ImageView<const CloudPoint> points) {
  const std::string bytes = encode_cloud(path, points);
  support::write_file(path, bytes.data(), bytes.size());
}

}  // namespace cstereo
