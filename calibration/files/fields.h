// A calibration file as named arrays, whatever its container. The fields of a nested map follow its
// key, as in "left.K". Names are compared in lower case, without separators, and with the usual
// abbreviations, so that "Camera_Matrix" equals "camMtx". `names` and `marks` are lists with spaces
// between.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "cstereo/error.h"
#include "lib/io/text.h"

namespace cstereo {
namespace calibration {

/// No name that we look for is longer, and a map's key is copied for each of its fields.
constexpr std::size_t kLongestKey = 100;

/// What stands for the contents of an array that is too large to be a rig's part, such as a remap
/// table, and of one that only Python can read.
constexpr char kTable[] = "table", kPickled[] = "pickled";
constexpr std::size_t kMaxNumbers = 64;

std::string plain_name(const std::string& name);

/// True if a line of the text matches a regular expression of Perl's kind, in any case. `groups`
/// gets what its parentheses matched.
bool matches(const std::string& text, const char* pattern,
             std::vector<std::string>* groups = nullptr);

/// What reads a field's value throws Error with its file, line and key.
struct Field {
  std::string path, key;
  std::string text;  ///< A word, or an array's numbers row by row.
  int line;

  explicit operator bool() const { return !key.empty(); }

  bool is_one_of(const std::string& names) const;

  /// There must be `count` of them, unless that is 0.
  std::vector<double> numbers(std::size_t count = 0) const;
  double number() const;
  int integer() const;

  [[noreturn]] void fail(const std::string& problem) const;
  [[noreturn]] void refuse(const std::string& allowed) const;
};

struct Fields {
  explicit Fields(std::string file, std::string whose = "the file")
      : path(std::move(file)), owner(std::move(whose)) {}

  std::string path;
  std::string owner;      ///< For messages: "the file", or "cam1".
  std::string container;  ///< "NumPy" or "MATLAB", or empty for text.
  std::multimap<std::string, Field> by_name;

  void add(const std::string& key, const std::string& text, int line = 0);

  /// The field of the first name that has one. If there is none, find() gives a false field and
  /// at() throws Error. Both throw for a field that is given twice, with different values.
  Field find(const std::string& names) const;
  Field at(const std::string& names) const;

  /// find(), but of no single number: K1 may be a camera's matrix, or a lens's coefficient.
  Field find_array(const std::string& names) const;

  /// The fields whose names begin or end with a mark, without it: "left" makes a K of "K_left".
  Fields marked(const std::string& marks) const;

  /// Adds to each nested field a name without its parents, but for one that tells its camera:
  /// "rig.left_camera.lens.K" is also "left.K".
  Fields unnested() const;

  /// The first few keys, for a message.
  std::string keys() const;

  [[noreturn]] void fail(const std::string& problem) const;
};

}  // namespace calibration
}  // namespace cstereo
