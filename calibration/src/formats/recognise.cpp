// From a file's text to its tree and its format.
#include "calibration/src/formats/format.h"
#include "lib/text/text.h"
#include "lib/text/yaml.h"

namespace cstereo {
namespace calibration {
namespace {

using Kind = Node::Kind;

std::vector<Format> formats() {
  return {cstereo_format(), middlebury_format()};
}

// Never fails, since the text may be of another syntax. A key given twice with different values
// becomes a list, which no reader takes for a value. Keys in a section are "section.key".
Node parse_lines(const std::string& contents, const std::string& path) {
  constexpr std::size_t kMaxEntries = 1000;
  Node root(Kind::Map, path);
  std::string section;
  int number = 0;
  for (const std::string& whole : text::lines_of(contents)) {
    ++number;
    const std::string line = text::trimmed(whole.substr(0, whole.find('#')));
    if (line.empty() || line[0] == ';') continue;
    if (line[0] == '[') {
      section = text::lower_case(text::trimmed(line.substr(1, line.find(']') - 1))) + ".";
      continue;
    }
    const std::size_t mark = line.find_first_of("=:");
    if (mark == std::string::npos || root.children().size() == kMaxEntries) continue;
    const std::string key = section + text::lower_case(text::trimmed(line.substr(0, mark)));
    if (root.find(key)) continue;
    root.add(root.make(Kind::Scalar, number, text::trimmed(line.substr(mark + 1))), key);
  }
  return root;
}

}  // namespace

Recognised recognise(const std::string& path) {
  const std::string contents = text::read_text(path);
  for (const Syntax syntax : {Syntax::Lines, Syntax::Tree}) {
    const Node root =
        syntax == Syntax::Lines ? parse_lines(contents, path) : text::parse_yaml(contents, path);
    for (const Format& format : formats()) {
      if (format.syntax == syntax && format.recognise(root)) return {format, root};
    }
  }
  throw Error(path + " is not a calibration in a known format");
}

}  // namespace calibration
}  // namespace cstereo
