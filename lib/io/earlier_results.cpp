#include "lib/io/earlier_results.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "cstereo/io.h"
#include "lib/io/files.h"

namespace cstereo {
namespace io {
namespace {

bool holds(const std::string& path, Content content) {
  constexpr std::size_t kHeaderBytes = 128, kMostBoardBytes = 1 << 22;
  std::string start(content == Content::Board ? kMostBoardBytes : kHeaderBytes, '\0');
  start.resize(std::ifstream(path).read(&start[0], start.size()).gcount());
  const auto begins = [&](const char* words) { return start.rfind(words, 0) == 0; };
  const auto says = [&](const char* words) { return start.find(words) != std::string::npos; };
  if (content == Content::Cloud) return says("metres; x right, y down, z forward");
  if (content == Content::Scan) return begins("angle_rad,range_m");
  if (content == Content::Times) return begins("pair,time_ns");
  if (content == Content::Volume) return says("{'descr': '|u1'");
  if (content == Content::Board) return says("(cstereo calibrate ");
  if (begins("Pf")) return content == Content::Map;

  // A PNG's header tells, which spares a rerun from decoding all of its results.
  constexpr std::size_t kDepthAt = 24, kColourAt = 25;
  const bool deep = content == Content::Map, colour = content == Content::Colour;
  if (begins("\x89PNG")) {
    return start.size() <= kColourAt ||
           (start[kDepthAt] == (deep ? 16 : 8) && start[kColourAt] == (colour ? 2 : 0));
  }
  try {
    return read_image(path).type() == (deep ? CV_16UC1 : colour ? CV_8UC3 : CV_8UC1);
  } catch (const Error&) {
    return false;
  }
}

// Results are named by at least six digits.
bool is_numbered_from(const std::string& stem, std::uint64_t least) {
  return stem.find_first_not_of("0123456789") == std::string::npos &&
         (stem.size() == 6 || (stem.size() > 6 && stem.size() < 10 && stem[0] != '0')) &&
         std::strtoull(stem.c_str(), nullptr, 10) >= least;
}

}  // namespace

void require_replaceable(const std::string& path, Content content) {
  if (!support::has_content(path) || holds(path, content)) return;
  throw OptionError("cannot write " + path + ": it exists, and is another kind of file");
}

std::string set_aside_later(const std::string& first, Content content, std::uint64_t pairs) {
  const std::string folder = support::folder_of(first);
  if (!support::is_folder(folder)) return "";
  std::string aside = support::join(folder, "earlier");
  for (int n = 2; support::exists(aside); ++n)
    aside = support::join(folder, "earlier-" + std::to_string(n));
  std::size_t moved = 0;
  for (const std::string& name : support::list_folder(folder)) {
    const std::string path = support::join(folder, name);
    if (!is_numbered_from(support::stem_of(name), pairs) ||
        support::extension_of(name) != support::extension_of(first) ||
        !support::has_content(path) || !holds(path, content)) {
      continue;
    }
    if (moved++ == 0) support::make_folders(aside);
    if (std::rename(path.c_str(), support::join(aside, name).c_str()) != 0)
      support::fail_to("move", path, errno);
  }
  return moved == 0 ? ""
                    : "moved an earlier run's files past this one's end, " + std::to_string(moved) +
                          " in all, to " + aside;
}

}  // namespace io
}  // namespace cstereo
