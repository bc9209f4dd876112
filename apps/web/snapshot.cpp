#include "apps/web/snapshot.h"

#include <archive.h>
#include <archive_entry.h>

#include <ctime>
#include <map>
#include <memory>

#include "cstereo/calibration.h"
#include "cstereo/config.h"
#include "cstereo/io.h"
#include "cstereo/opencv.h"
#include "lib/rig/rectified_rig.h"

namespace cstereo {
namespace web {
namespace {

using Files = std::map<std::string, std::string>;

constexpr std::size_t kRoomForHeaders = 1024;  // For each file.

// Nothing is compressed, since that would hold up the other viewers for seconds on a board.
std::string zipped(const Files& files) {
  std::size_t room = 0, used = 0;
  for (const auto& file : files) room += file.second.size() + kRoomForHeaders;
  std::string bytes(room, '\0');
  const std::unique_ptr<archive, int (*)(archive*)> zip(archive_write_new(), archive_write_free);
  const auto require = [](bool done) {
    if (!done) throw Error("cannot make the snapshot's ZIP file: out of memory");
  };
  require(zip && archive_write_set_format_zip(zip.get()) == ARCHIVE_OK &&
          archive_write_set_options(zip.get(), "compression=store") == ARCHIVE_OK &&
          archive_write_set_bytes_per_block(zip.get(), 0) == ARCHIVE_OK &&
          archive_write_open_memory(zip.get(), &bytes[0], room, &used) == ARCHIVE_OK);
  for (const auto& file : files) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    require(entry != nullptr);
    archive_entry_set_pathname(entry.get(), file.first.c_str());
    archive_entry_set_size(entry.get(), file.second.size());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    archive_entry_set_mtime(entry.get(), std::time(nullptr), 0);
    require(archive_write_header(zip.get(), entry.get()) == ARCHIVE_OK &&
            archive_write_data(zip.get(), file.second.data(), file.second.size()) >= 0);
  }
  require(archive_write_close(zip.get()) == ARCHIVE_OK);
  bytes.resize(used);
  return bytes;
}

}  // namespace

// The backend is the one that this machine chose, which another may lack.
std::string encode_settings(Options options) {
  options.backend = Backend::Auto;
  return encode_options(options);
}

// The rectified pair has its rows corrected already.
std::string encode_snapshot_settings(const Frame& frame) {
  Options options = frame.options;
  options.self_calibrate = Switch::Auto;
  return encode_settings(options);
}

std::string encode_snapshot(const Frame& frame) {
  Files files = {{"left.png", encode_image("left.png", mat_of(frame.left))},
                 {"right.png", encode_image("right.png", mat_of(frame.right))},
                 {"colour.png", encode_image("colour.png", mat_of(frame.colour))},
                 {"map.pfm", encode_disparity("map.pfm", frame.disparity)},
                 {"settings.yaml", encode_snapshot_settings(frame)}};
  if (!frame.points.empty()) {
    files["depth.png"] = encode_depth("depth.png", frame.depth_m);
    files["cloud.ply"] = encode_cloud("cloud.ply", frame.points);
    files["rig.yaml"] = to_yaml(rectified_rig(frame.geometry));
  }
  return zipped(files);
}

}  // namespace web
}  // namespace cstereo
