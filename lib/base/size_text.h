// How messages spell a size. Every part may include this; it is not public.
#pragma once

#include <cstdint>
#include <string>

namespace cstereo {

/// "640x480". The sides are 64-bit so that it can name a size that a file claims and we refuse.
inline std::string size_text(std::int64_t width, std::int64_t height) {
  return std::to_string(width) + "x" + std::to_string(height);
}

}  // namespace cstereo
