#include "calibration/src/formats/syntax.h"

#include <algorithm>
#include <utility>

#include "lib/text/text.h"

namespace cstereo {
namespace calibration {
namespace {

using text::Node;
using Kind = Node::Kind;

std::string unquoted(const std::string& padded) {
  const std::string value = text::trimmed(padded);
  const bool quotes = value.size() >= 2 && value.front() == '"' && value.back() == '"';
  return quotes ? value.substr(1, value.size() - 2) : value;
}

// OpenCV's XML is elements that hold either text or elements. cv::FileStorage would read it too,
// but recurses without limit, gives values no line, and prints its errors in old versions.
class XmlReader {
 public:
  XmlReader(const std::string& contents, const std::string& path)
      : contents_(contents), file_(Kind::Map, path) {}

  Node read() {
    std::string ignored;
    const std::string root = next_tag(ignored);
    if (root != "opencv_storage") fail("the XML is not OpenCV's, whose root is <opencv_storage>");
    const Node storage = element(root, 0);
    for (const Node& child : storage.children()) file_.add(child, child.key());
    return file_;
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const {
    text::fail_at(file_.path(), line_, problem);
  }

  // Passes the next `mark`, and returns what came before it.
  std::string take_until(const std::string& mark) {
    const std::size_t end = contents_.find(mark, at_);
    if (end == std::string::npos) fail("the XML ends too early");
    std::string taken = contents_.substr(at_, end - at_);
    line_ += static_cast<int>(std::count(taken.begin(), taken.end(), '\n'));
    at_ = end + mark.size();
    return taken;
  }

  // The name of the next tag, after "/" if it closes an element. Text on the way joins `value`.
  std::string next_tag(std::string& value) {
    for (;;) {
      value += take_until("<");
      const bool comment = contents_.compare(at_, 3, "!--") == 0;
      const std::string tag = text::trimmed(take_until(comment ? "-->" : ">"));
      if (tag.empty()) fail("a tag has no name");
      if (!comment && tag[0] != '?' && tag.back() != '/') {
        return tag.substr(0, tag.find_first_of(" \t\n"));
      }
    }
  }

  Node element(const std::string& name, int depth) {
    if (depth > text::kMaxDepth) fail("nested over " + std::to_string(text::kMaxDepth) + " deep");
    const int line = line_;
    Node node;
    std::string value, tag;
    while ((tag = next_tag(value))[0] != '/') {
      if (!node) node = file_.make(tag == "_" ? Kind::List : Kind::Map, line);
      node.add(element(tag, depth + 1), tag);
    }
    if (tag != "/" + name) fail(text::quoted(tag) + " does not close " + text::quoted(name));
    return node ? node : file_.make(Kind::Scalar, line, unquoted(value));
  }

  const std::string& contents_;
  Node file_;
  std::size_t at_ = 0;
  int line_ = 1;
};

}  // namespace

Node parse_lines(const std::string& contents, const std::string& path, Node& conflict) {
  constexpr std::size_t kMaxEntries = 1000, kLongestKey = 100;
  Node root(Kind::Map, path);
  std::string section;
  int number = 0;
  for (const std::string& whole : text::lines_of(contents)) {
    ++number;
    // Outside a section, a semicolon parts the rows of a matrix.
    const std::string line =
        text::trimmed(whole.substr(0, whole.find_first_of(section.empty() ? "#" : "#;")));
    if (line.empty() || line[0] == ';') continue;
    if (line[0] == '[') {
      const std::string name = line.substr(1, std::min(line.find(']') - 1, kLongestKey));
      section = text::lower_case(text::trimmed(name)) + ".";
      continue;
    }
    const std::size_t mark = line.find_first_of("=:");
    if (mark > kLongestKey || root.children().size() == kMaxEntries) continue;
    const std::string key = section + text::lower_case(text::trimmed(line.substr(0, mark)));
    const std::string value = unquoted(line.substr(mark + 1));
    if (!root.find(key)) {
      root.add(root.make(Kind::Scalar, number, value), key);
    } else if (!conflict && root.at(key).string() != value) {
      conflict = root.at(key);
    }
  }
  return root;
}

Node parse_opencv_xml(const std::string& contents, const std::string& path) {
  return XmlReader(contents, path).read();
}

}  // namespace calibration
}  // namespace cstereo
