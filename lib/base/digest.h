// A short name for a text, the same on every machine.
#pragma once

#include <cstdint>
#include <string>

namespace cstereo {
namespace support {

/// The 64-bit FNV-1a hash, as 16 hex digits. It tells texts apart, but would not stop a forger.
inline std::string digest_of(const std::string& text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  std::string digits;
  for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[(hash >> shift) & 15];
  return digits;
}

}  // namespace support
}  // namespace cstereo
