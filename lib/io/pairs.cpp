// Pairing goes in rounds, each with a looser key than the last. A round pairs two files only if no
// other unpaired file shares their key, so a doubtful file stays unpaired and is reported.
#include <algorithm>
#include <map>
#include <set>

#include "cstereo/io.h"
#include "lib/io/files.h"

namespace cstereo {
namespace {

using Names = std::vector<std::string>;

// A file's key, given its name and its side ("left" or "right"). An empty key pairs with nothing.
using KeyOf = std::string (*)(const std::string& name, const std::string& side);

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_upper(char c) {
  return c >= 'A' && c <= 'Z';
}

bool is_letter(char c) {
  return is_upper(c) || (c >= 'a' && c <= 'z');
}

// The stem in lower case, as numbers without their padding, words, and single other characters. A
// capital after a small letter starts a word, as in "imgL".
Names tokens_of(const std::string& name) {
  Names tokens;
  char last = '\0';
  for (const char c : support::stem_of(name)) {
    const bool same_number = is_digit(c) && is_digit(last);
    const bool same_word = is_letter(c) && is_letter(last) && (is_upper(last) || !is_upper(c));
    if (!same_number && !same_word) tokens.emplace_back();
    if (same_number && tokens.back() == "0") tokens.back().clear();
    tokens.back() += is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
    last = c;
  }
  return tokens;
}

std::string whole_name(const std::string& name, const std::string& /*side*/) {
  return name;
}

std::string stem(const std::string& name, const std::string& /*side*/) {
  return support::stem_of(name);
}

// Each mark of the side becomes '/', which no name holds.
std::string without_side(const std::string& name, const std::string& side) {
  std::string key;
  for (std::string token : tokens_of(name)) {
    if (token == side.substr(0, 1)) token = side;
    const std::size_t at = token.find(side);
    key += at == std::string::npos ? token : token.replace(at, side.size(), "/");
  }
  return key;
}

std::string last_number(const std::string& name, const std::string& /*side*/) {
  const Names tokens = tokens_of(name);
  const auto found = std::find_if(tokens.rbegin(), tokens.rend(),
                                  [](const std::string& token) { return is_digit(token[0]); });
  return found == tokens.rend() ? "" : *found;
}

// The images of one side that are still unpaired.
struct Side {
  Side(const std::string& path, const char* side, bool marked_only) : folder(path), word(side) {
    for (const std::string& name : list_images(folder)) {
      if (marked_only && without_side(name, word).find('/') == std::string::npos) continue;
      names.insert(name);
    }
  }

  std::map<std::string, Names> by_key(KeyOf key_of) const {
    std::map<std::string, Names> groups;
    for (const std::string& name : names) groups[key_of(name, word)].push_back(name);
    groups.erase("");
    return groups;
  }

  std::string take(const std::string& name) {
    names.erase(name);
    return support::join(folder, name);
  }

  std::string folder, word;
  std::set<std::string> names;
};

void pair_by(KeyOf key_of, Side& left, Side& right, std::vector<PairFiles>& pairs) {
  const std::map<std::string, Names> partners = right.by_key(key_of);
  for (const auto& group : left.by_key(key_of)) {
    const auto found = partners.find(group.first);
    if (found == partners.end() || group.second.size() != 1 || found->second.size() != 1) continue;
    pairs.push_back({left.take(group.second[0]), right.take(found->second[0])});
  }
}

}  // namespace

std::vector<std::string> list_images(const std::string& folder) {
  static const std::set<std::string> kExtensions = {".png", ".jpg", ".jpeg", ".tif", ".tiff",
                                                    ".pgm", ".ppm", ".pnm",  ".bmp", ".webp"};
  Names names;
  for (const std::string& name : support::list_folder(folder)) {
    if (kExtensions.count(support::extension_of(name)) == 0) continue;
    if (!support::is_folder(support::join(folder, name))) names.push_back(name);
  }
  return names;
}

PairListing list_pairs(const std::string& left_folder, const std::string& right_folder) {
  const bool one_folder = support::same_file(left_folder, right_folder);
  Side left(left_folder, "left", one_folder), right(right_folder, "right", one_folder);
  for (const Side* side : {&left, &right}) {
    if (!side->names.empty()) continue;
    throw Error(side->folder + " holds no images" +
                (one_folder ? " with '" + side->word + "' in their names" : ""));
  }

  PairListing listing;
  if (!one_folder) pair_by(whole_name, left, right, listing.pairs);
  if (!one_folder) pair_by(stem, left, right, listing.pairs);
  pair_by(without_side, left, right, listing.pairs);
  if (listing.pairs.empty()) pair_by(last_number, left, right, listing.pairs);
  if (listing.pairs.empty()) {
    throw Error("no image in " + left_folder + " (such as " + *left.names.begin() +
                ") has a partner of the same name or number in " + right_folder + " (such as " +
                *right.names.begin() + ")");
  }

  std::sort(listing.pairs.begin(), listing.pairs.end(), [](const PairFiles& a, const PairFiles& b) {
    return support::natural_less(a.left, b.left);
  });
  for (const Side* side : {&left, &right}) {
    for (const std::string& name : side->names) {
      listing.unpaired.push_back(support::join(side->folder, name));
    }
  }
  std::sort(listing.unpaired.begin(), listing.unpaired.end(), support::natural_less);
  return listing;
}

}  // namespace cstereo
