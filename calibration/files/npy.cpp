// NumPy's .npy: "\x93NUMPY", a version, the length of a header, the header as a Python dictionary,
// and the data. No library for it is packaged for a Jetson.
#include <cstdint>
#include <cstring>

#include "calibration/files/containers.h"

namespace cstereo {
namespace calibration {
namespace {

std::uint64_t bits_at(const std::string& bytes, std::size_t at, std::size_t size, bool big_endian) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < size; ++i) {
    bits = bits << 8 | static_cast<unsigned char>(bytes[at + (big_endian ? i : size - 1 - i)]);
  }
  return bits;
}

template <typename Real, typename Bits>
double real_of(Bits bits) {
  Real real;
  std::memcpy(&real, &bits, sizeof real);
  return real;
}

double number_of(std::uint64_t bits, char kind, std::size_t size) {
  if (kind == 'f')
    return size == 8 ? real_of<double>(bits) : real_of<float>(static_cast<std::uint32_t>(bits));
  const std::uint64_t sign = kind == 'i' ? std::uint64_t{1} << (8 * size - 1) : 0;
  return bits & sign ? -1.0 - static_cast<double>(~bits & (sign - 1)) : static_cast<double>(bits);
}

}  // namespace

std::string parse_npy(const std::string& bytes, const std::string& path) {
  const std::string damaged = "the NumPy array is truncated or damaged";
  if (bytes.size() < 12 || !text::starts_with(bytes, "\x93NUMPY")) text::fail_at(path, 0, damaged);
  const std::size_t first = bytes[6] == 1 ? 10 : 12;
  const std::uint64_t data = first + bits_at(bytes, 8, first - 8, false);
  const std::string header = bytes.substr(first, data - first);
  std::vector<std::string> type, shape;
  if (!matches(header, R"('shape': *\(([\dL, ]*)\))", &shape)) text::fail_at(path, 0, damaged);
  if (matches(header, R"('descr': *'\|O)")) return kPickled;
  if (!matches(header, R"('descr': *'([<>|])(?|(f)([48])|([iub])([1248])|([SU])(\d\d?))')", &type))
    return kTable;

  std::vector<std::size_t> sides;
  std::size_t count = 1;
  for (const std::string& side : text::split(shape[0], "L, ")) {
    if (side.size() > 2 || (count *= std::stoi(side)) > kMaxNumbers) return kTable;
    if (std::stoi(side) > 1) sides.push_back(std::stoi(side));
  }
  // A string is `length` characters, of 1 byte or 4.
  const char kind = type[1][0];
  const bool is_string = kind == 'S' || kind == 'U';
  const std::size_t length = is_string ? std::stoi(type[2]) : 1;
  const std::size_t size = kind == 'U' ? 4 : kind == 'S' ? 1 : std::stoi(type[2]);
  if (sides.size() > 2 || (is_string && count > 1) || size > 8 || (kind == 'f' && size < 4))
    return kTable;
  if (data + count * length * size > bytes.size()) text::fail_at(path, 0, damaged);

  const bool by_columns = sides.size() == 2 && matches(header, "'fortran_order': *True");
  std::string all;
  for (std::size_t i = 0; i < count * length; ++i) {
    const std::size_t at = by_columns ? i % sides[1] * sides[0] + i / sides[1] : i;
    const std::uint64_t bits = bits_at(bytes, data + at * size, size, type[0] == ">");
    if (!is_string) all += text::exact(number_of(bits, kind, size)) + " ";
    if (is_string && bits >= ' ' && bits <= '~') all += static_cast<char>(bits);
  }
  return all;
}

}  // namespace calibration
}  // namespace cstereo
