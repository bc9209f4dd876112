// PNG's compression and its checksum: through libdeflate where the build found it, which takes half
// of zlib's time or less, and otherwise through zlib.
#pragma once

#include <cstdint>
#include <string>

namespace cstereo {
namespace io {

std::uint32_t crc32_of(const char* bytes, std::size_t size);

/// A zlib stream, made with the quickest setting.
std::string deflated(const std::string& bytes);

/// A zlib stream of the same bytes that zlib is quick to read, as its blocks are merely stored. It
/// is `stream` itself without libdeflate, or if that is damaged or holds more than `most_bytes`.
std::string with_stored_blocks(std::string stream, std::size_t most_bytes);

}  // namespace io
}  // namespace cstereo
