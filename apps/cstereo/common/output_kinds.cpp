#include "apps/cstereo/common/output_kinds.h"

#include <algorithm>

#include "cstereo/io.h"
#include "cstereo/opencv.h"
#include "lib/io/files.h"

namespace cstereo {
namespace results {

void require_extension(const std::string& flag, const std::string& path,
                       const std::string& extension) {
  if (support::extension_of(path) == extension) return;
  throw OptionError(flag + " is " + path + ", but must end in " + extension);
}

const std::vector<OutputKind>& output_kinds() {
  using Path = const std::string&;
  static const std::vector<OutputKind> kinds = {
      {"output,o",
       "the map: .png (16-bit, disparity x 256) or .pfm",
       {"png", "pfm"},
       "format",
       Frame::kDisparity,
       io::Content::Map,
       [](Path path, const Options& options) {
         require_disparity_format(path, options.min_disparity, disparities_for(options, 0));
       },
       [](Path path, const Frame& frame, const ViewStyle&) {
         return encode_disparity(path, frame.disparity);
       }},
      {"overlay",
       "a picture of the map over the left image",
       {"png"},
       "",
       Frame::kDisparity | Frame::kColour,
       io::Content::Colour,
       [](Path path, const Options&) { require_image_format(path, CV_8UC3); },
       [](Path path, const Frame& frame, const ViewStyle& style) {
         cv::Mat picture;
         overlay(frame.colour, frame.disparity, style, picture);
         draw_scan(frame, picture);
         return encode_image(path, picture);
       }},
      {"colour",
       "the rectified left image, in colour",
       {"png"},
       "",
       Frame::kColour,
       io::Content::Colour,
       [](Path path, const Options&) { require_image_format(path, CV_8UC3); },
       [](Path path, const Frame& frame, const ViewStyle&) {
         return encode_image(path, mat_of(frame.colour));
       }},
      {"confidence",
       "an 8-bit image: 0 is a guess, 255 is sure",
       {"png"},
       "",
       Frame::kConfidence,
       io::Content::Grey,
       [](Path path, const Options&) { require_image_format(path, CV_8UC1); },
       [](Path path, const Frame& frame, const ViewStyle&) {
         return encode_image(path, mat_of(frame.confidence));
       }},
      {"depth",
       "depth: .png (16-bit, millimetres) or .pfm (metres)",
       {"png", "pfm"},
       "depth-format",
       Frame::kDepthM,
       io::Content::Map,
       [](Path path, const Options&) { require_depth_format(path); },
       [](Path path, const Frame& frame, const ViewStyle&) {
         return encode_depth(path, frame.depth_m);
       }},
      {"cloud",
       "coloured points, in metres: .ply or .pcd",
       {"ply", "pcd"},
       "cloud-format",
       Frame::kPoints,
       io::Content::Cloud,
       [](Path path, const Options&) { require_cloud_format(path); },
       [](Path path, const Frame& frame, const ViewStyle&) {
         return encode_cloud(path, frame.points);
       }},
      {"scan",
       "the nearest obstacle at each angle: .csv",
       {"csv"},
       "",
       Frame::kScan,
       io::Content::Scan,
       [](Path path, const Options&) { require_extension("--scan", path, ".csv"); },
       [](Path, const Frame& frame, const ViewStyle&) { return encode_scan(frame.scan); }},
      {"rectified",
       "the grey rectified pair, side by side",
       {"png"},
       "",
       Frame::kLeft | Frame::kRight,
       io::Content::Grey,
       [](Path path, const Options&) { require_image_format(path, CV_8UC1); },
       [](Path path, const Frame& frame, const ViewStyle&) {
         cv::Mat both;
         cv::hconcat(mat_of(frame.left), mat_of(frame.right), both);
         return encode_image(path, both);
       }},
      {"dsi",
       "the census cost volume: .npy, uint8, [y][x][d]",
       {"npy"},
       "",
       Frame::kDsi,
       io::Content::Volume,
       [](Path path, const Options&) { require_extension("--dsi", path, ".npy"); },
       [](Path, const Frame& frame, const ViewStyle&) { return encode_npy(frame.dsi); }},
  };
  return kinds;
}

std::string padded(std::uint64_t number, std::size_t digits) {
  const std::string text = std::to_string(number);
  return std::string(digits - std::min(digits, text.size()), '0') + text;
}

ByOutput files_in(ByOutput folders, const ByOutput& formats, const std::string& name) {
  for (auto& output : folders) {
    const OutputKind* kind = output.first;
    const std::string& format = formats.count(kind) ? formats.at(kind) : kind->formats.front();
    output.second = support::join(output.second, name) + "." + format;
  }
  return folders;
}

void fit_range_to(const ByOutput& files, Pipeline& pipeline) {
  const auto map = files.find(&output_kinds().front());
  if (map != files.end() && support::extension_of(map->second) == ".png") {
    pipeline.set_greatest_disparity(255);
  }
}

unsigned needs_of(const ByOutput& outputs) {
  unsigned needs = 0;
  for (const auto& output : outputs) needs |= output.first->needs;
  return needs;
}

}  // namespace results
}  // namespace cstereo
