// yaml-cpp does the parsing. What is here guards it, and mends what people's files get wrong.
#include <yaml-cpp/eventhandler.h>

#include <set>

#include "lib/io/text.h"

// From 0.5.2, the event that opens a list or a map ends with the style that it was written in.
#ifdef CSTEREO_YAML_WITHOUT_STYLES
#define CSTEREO_STYLE
#else
#define CSTEREO_STYLE , YAML::EmitterStyle::value
#endif

namespace cstereo {
namespace text {
namespace {

constexpr std::size_t kMaxKeys = 2000;  // yaml-cpp finds a key by a linear search.
constexpr std::size_t kMaxValues = 200000, kMaxBytes = 4 << 20;

// Counts a file's values, and refuses it past the limits.
struct Tally {
  const std::string& path;
  std::size_t values, bytes;

  void count(int line, int depth, std::size_t size = 0) {
    if (depth > kMaxDepth) fail_at(path, line, "nested over 32 levels deep, counting aliases");
    if (++values <= kMaxValues && (bytes += size) <= kMaxBytes) return;
    fail_at(path, line, "too many values, counting those that aliases repeat");
  }
};

// A first pass, which builds nothing. YAML::LoadAll would recurse until the stack overflows, and at
// a stray comma it makes empty documents until memory runs out.
class LoadGuard : public YAML::EventHandler {
 public:
  using Mark = const YAML::Mark&;
  using Text = const std::string&;
  using Anchor = YAML::anchor_t;

  explicit LoadGuard(const std::string& path) : tally_{path, 0, 0} {}

  void OnDocumentStart(Mark mark) override {
    if (mark.pos == last_document_at_) throw YAML::ParserException(mark, "a stray character");
    last_document_at_ = mark.pos;
  }
  void OnDocumentEnd() override {}
  void OnNull(Mark mark, Anchor) override { count(mark); }
  void OnAlias(Mark mark, Anchor) override { count(mark); }
  void OnScalar(Mark mark, Text, Anchor, Text) override { count(mark); }
  void OnSequenceStart(Mark mark, Text, Anchor CSTEREO_STYLE) override { count(mark, 1); }
  void OnMapStart(Mark mark, Text, Anchor CSTEREO_STYLE) override { count(mark, 1); }
  void OnSequenceEnd() override { --depth_; }
  void OnMapEnd() override { --depth_; }

 private:
  void count(Mark mark, int levels = 0) { tally_.count(mark.line + 1, depth_ += levels); }

  Tally tally_;
  int depth_ = 0, last_document_at_ = -1;
};

// yaml-cpp lets an alias repeat anything, itself included, keeps both values of a repeated key, and
// does not expand the merge key, "<<". A map's own keys win over it, and then the earlier default.
void check_and_merge(YAML::Node node, int depth, Tally& tally) {
  tally.count(line_of(node), depth, node.Scalar().size());
  std::set<std::string> keys;
  std::vector<YAML::Node> defaults;
  for (const auto& entry : node) {
    check_and_merge(node.IsMap() ? entry.second : entry, depth + 1, tally);
    if (!node.IsMap()) continue;
    const std::string& key = entry.first.Scalar();
    tally.bytes += key.size();
    if (key == "<<" && entry.second.IsSequence()) {
      for (const YAML::Node& map : entry.second) defaults.push_back(map);
    } else if (key == "<<") {
      defaults.push_back(entry.second);
    } else if (!keys.insert(key).second) {
      fail_at(tally.path, line_of(entry.first), printable(key) + " is given twice");
    }
  }
  if (keys.size() > kMaxKeys) fail_at(tally.path, line_of(node), "a map has over 2000 keys");
  for (const YAML::Node& map : defaults) {
    node.remove("<<");
    for (const auto& entry : map) {
      if (map.IsMap() && keys.insert(entry.first.Scalar()).second) node[entry.first] = entry.second;
    }
  }
}

// OpenCV writes "%YAML:1.0" and, in JSON, "//" comments, and it needs no space in "rows:3". Editors
// indent with tabs, and Markdown's fences get pasted along. Every line keeps its number.
std::string standard_line(std::string line) {
  const std::size_t indent = std::min(line.find_first_not_of(" \t"), line.size());
  const std::string rest = line.substr(indent);
  for (const char* ignored : {"%YAML", "//", "#", "```"}) {
    if (starts_with(rest, ignored)) return "";
  }
  const std::size_t colon = rest.find_first_of(":\"' {[");
  if (colon != std::string::npos && rest[colon] == ':' &&
      rest.find_first_of("[+-.0123456789", colon) == colon + 1) {
    line.insert(indent + colon + 1, " ");
  }
  const std::size_t tabs = std::count(line.begin(), line.begin() + indent, '\t');
  return std::string(indent + 7 * tabs, ' ') + trimmed(line);
}

}  // namespace

int line_of(const YAML::Node& node) {
#ifdef CSTEREO_YAML_WITHOUT_MARKS
  static_cast<void>(node);
  return 0;
#else
  return node.Mark().line + 1;
#endif
}

YAML::Node parse_yaml(const std::string& text, const std::string& path) {
  std::stringstream lines(text), standard;
  for (std::string line; std::getline(lines, line);) standard << standard_line(line) << '\n';
  YAML::Node root(YAML::NodeType::Map);
  try {
    LoadGuard guard(path);
    for (YAML::Parser parser(standard); parser.HandleNextDocument(guard);) {
    }
    for (const YAML::Node& document : YAML::LoadAll(standard.str())) {
      if (document.IsNull()) continue;
      if (!document.IsMap()) fail_at(path, line_of(document), "expected lines of 'key: value'");
      if (root.size() + document.size() > kMaxKeys) fail_at(path, 0, "it has over 2000 keys");
      for (const auto& entry : document) root[entry.first] = entry.second;
    }
    Tally tally = {path, 0, 0};
    check_and_merge(root, 0, tally);
  } catch (const YAML::Exception& error) {
    const bool tabs = text.find("\n\t") != std::string::npos;
    fail_at(path, error.mark.line + 1,
            "not valid YAML: " + error.msg + (tabs ? "; indent with spaces, not tabs" : ""));
  }
  return root;
}

}  // namespace text
}  // namespace cstereo
