// matio believes a file's counts, so one damaged byte can make it allocate gigabytes, and it
// ignores the checksums. So the file's layout is checked first. An element is a type, a length and
// data; an array is an element that holds others: its flags, its dimensions, its name and its
// contents.
#include <zlib.h>

#include <cstdint>

#include "calibration/files/containers.h"

namespace cstereo {
namespace calibration {
namespace {

constexpr std::uint32_t kArray = 14, kCompressed = 15;                        // Types of element.
constexpr std::uint32_t kStruct = 2, kObject = 3, kSparse = 5, kOpaque = 17;  // Classes of array.
constexpr std::size_t kMaxInflatedBytes = 256 << 20;

struct Element {
  std::uint32_t type;
  std::size_t at, size;
};

class Guard {
 public:
  explicit Guard(const std::string& path) : path_(path) {}

  std::vector<Element> check(const std::string& bytes, std::size_t at, std::size_t end, int depth) {
    require(depth <= text::kMaxDepth);
    std::vector<Element> elements;
    while (at < end) {
      require(end - at >= 8);
      // Up to 4 bytes of data may share 8 with their type and length.
      const std::uint32_t tag = word(bytes, at);
      const bool small = tag >> 16 != 0;
      const Element element = {tag & 0xffff, at + (small ? 4 : 8),
                               small ? tag >> 16 : word(bytes, at + 4)};
      require(element.size <= (small ? 4 : end - element.at));
      if (element.type == kCompressed) {
        const std::string inner = inflated(bytes.substr(element.at, element.size));
        check(inner, 0, inner.size(), depth + 1);
      } else if (element.type == kArray && element.size > 0) {
        check_counts(bytes, check(bytes, element.at, element.at + element.size, depth + 1),
                     element.size);
      }
      at = element.at + element.size;
      if (element.type != kCompressed) at += (8 - (element.size + (small ? 4 : 0)) % 8) % 8;
      elements.push_back(element);
    }
    return elements;
  }

 private:
  void require(bool holds) const {
    if (!holds) text::fail_at(path_, 0, "the MATLAB file is truncated or damaged");
  }

  static std::uint32_t word(const std::string& bytes, std::size_t at) {
    std::uint32_t value = 0;
    for (int i = 3; i >= 0; --i) value = value << 8 | static_cast<unsigned char>(bytes[at + i]);
    return value;
  }

  // Each of an array's entries takes a byte at least, and so does each field of a struct's.
  void check_counts(const std::string& bytes, const std::vector<Element>& parts,
                    std::size_t size) const {
    require(parts.size() >= 3 && parts[0].size == 8);
    const std::uint32_t kind = word(bytes, parts[0].at) & 0xff;
    if (kind == kOpaque) return;
    require(parts[1].size >= 8 && parts[1].size % 4 == 0);
    double count = 1;
    for (std::size_t i = 0; i < parts[1].size; i += 4) count *= word(bytes, parts[1].at + i);
    if (kind == kSparse) count = word(bytes, parts[0].at + 4);
    if (kind == kStruct || kind == kObject) {
      const std::size_t length = kind == kStruct ? 3 : 4;  // Of a field's name; the names follow.
      require(parts.size() > length + 1 && parts[length].size == 4 &&
              word(bytes, parts[length].at) > 0);
      const std::size_t fields = parts[length + 1].size / word(bytes, parts[length].at);
      require(count * fields == parts.size() - length - 2);
    }
    require(count <= size);
  }

  std::string inflated(std::string packed) {
    z_stream stream = {};
    stream.next_in = reinterpret_cast<Bytef*>(&packed[0]);
    stream.avail_in = packed.size();
    std::string bytes;
    char block[1 << 14];
    int status = inflateInit(&stream);
    while (status == Z_OK && unpacked_ + bytes.size() <= kMaxInflatedBytes) {
      stream.next_out = reinterpret_cast<Bytef*>(block);
      stream.avail_out = sizeof block;
      status = inflate(&stream, Z_NO_FLUSH);
      bytes.append(block, sizeof block - stream.avail_out);
    }
    inflateEnd(&stream);
    if (status == Z_OK)
      text::fail_at(path_, 0, "it unpacks to over 256 MiB; save the calibration alone");
    require(status == Z_STREAM_END);
    unpacked_ += bytes.size();
    return bytes;
  }

  const std::string& path_;
  std::size_t unpacked_ = 0;
};

}  // namespace

void check_mat_elements(const std::string& bytes, const std::string& path) {
  Guard(path).check(bytes, 0, bytes.size(), 0);
}

}  // namespace calibration
}  // namespace cstereo
