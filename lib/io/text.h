// Small text files as people save them.
#pragma once

#include <yaml-cpp/yaml.h>

#include <string>

#include "lib/base/strings.h"

namespace cstereo {
namespace text {

constexpr std::size_t kMaxFileBytes = 1 << 20;
constexpr int kMaxDepth = 32;

/// A file's bytes in UTF-8, UTF-16 or an 8-bit code page, with any line ends, as UTF-8 with "\n".
/// Throws Error for a file that is empty or binary.
std::string as_text(std::string text, const std::string& path);

/// The same, of a file of at most kMaxFileBytes.
std::string read_text(const std::string& path);

std::string replaced(const std::string& text, const std::string& from, const char* to);

/// Parses YAML, JSON or OpenCV's dialect into a map, with its documents joined and its merge keys
/// expanded. Throws Error for bad syntax, a repeated key, or a tree past the limits.
YAML::Node parse_yaml(const std::string& text, const std::string& path);

/// The line that a node was parsed from, or 0: before 0.5.3, yaml-cpp does not keep it.
int line_of(const YAML::Node& node);

/// Throws Error, as "PATH, line N: <problem>". A problem may repeat any of the file's text, so it
/// is cut to `most_bytes`.
[[noreturn]] void fail_at(const std::string& path, int line, const std::string& problem,
                          std::size_t most_bytes = 400);

}  // namespace text
}  // namespace cstereo
