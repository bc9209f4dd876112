#include "lib/config/src/spelling.h"

#include <algorithm>
#include <numeric>

#include "lib/text/text.h"

namespace cstereo {
namespace config {
namespace {

constexpr std::size_t kLongestCompared = 64;

// Levenshtein's distance.
std::size_t edits_between(const std::string& a, const std::string& b) {
  std::vector<std::size_t> before(b.size() + 1), row(before.size());
  std::iota(before.begin(), before.end(), 0);
  for (const char letter : a) {
    row[0] = before[0] + 1;
    for (std::size_t i = 1; i < row.size(); ++i) {
      row[i] = std::min({before[i] + 1, row[i - 1] + 1, before[i - 1] + (letter != b[i - 1])});
    }
    before.swap(row);
  }
  return before.back();
}

// A word of a longer name, as "uniqueness" or "confidence", is one slip from it.
std::size_t slips_between(const std::string& typed, const std::string& name) {
  std::size_t slips = edits_between(typed, name);
  for (const std::string& word : text::split(name, "_")) {
    if (word.size() > 4) slips = std::min(slips, 1 + edits_between(typed, word));
  }
  return slips;
}

}  // namespace

std::string nearest_name(const std::string& typed, const std::vector<std::string>& names) {
  const std::string plain = text::lower_case(typed.substr(0, kLongestCompared));
  return *std::min_element(names.begin(), names.end(),
                           [&plain](const std::string& a, const std::string& b) {
                             return slips_between(plain, a) < slips_between(plain, b);
                           });
}

}  // namespace config
}  // namespace cstereo
