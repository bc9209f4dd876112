// YAML and JSON, within limits.
#pragma once

#include <string>

#include "lib/text/node.h"

namespace cstereo {
namespace text {

/// Parses the result of read_text(path) into a map. Aliases and merge keys are expanded, several
/// documents are joined, tags are ignored, a null is an empty scalar, and OpenCV's dialect is
/// accepted. Throws Error, with the line, for bad syntax, a repeated key, nesting past kMaxDepth,
/// or a tree past 200,000 values or 4 MiB once its aliases are expanded.
Node parse_yaml(const std::string& text, const std::string& path);

}  // namespace text
}  // namespace cstereo
