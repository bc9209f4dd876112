// The syntaxes of calibration files that are text.
#include <glib.h>

#include <cstring>
#include <memory>

#include "calibration/files/containers.h"

namespace cstereo {
namespace calibration {
namespace {

std::string unquoted(const std::string& value) {
  return text::join(text::split(value, "\""), "");
}

// A gap in a list is "null". Skipping it would shift the numbers that follow.
std::string text_of(const YAML::Node& node) {
  if (node.IsScalar()) return node.Scalar();
  if (node.IsMap()) return "{}";
  std::string all;
  for (const YAML::Node& entry : node) all += (entry.IsNull() ? "null" : text_of(entry)) + " ";
  return all;
}

bool holds_maps(const YAML::Node& list) {
  return list.IsSequence() && std::any_of(list.begin(), list.end(), [](const YAML::Node& entry) {
           return entry.IsMap() || holds_maps(entry);
         });
}

// OpenCV and ROS write a matrix as a map, with its numbers under `data`, and some write a vector as
// x, y and z. The maps in a list are numbered, unless they come as [number, map], as DepthAI's do.
void add_yaml(const YAML::Node& node, const std::string& key, int line, Fields& fields) {
  const std::string prefix = key.empty() ? "" : key + ".";
  if (key.size() > kLongestKey) return;
  if (holds_maps(node)) {
    int index = 0;
    for (const YAML::Node& entry : node) {
      const bool pair = entry.IsSequence() && entry.size() == 2 && entry[0].IsScalar();
      add_yaml(pair ? entry[1] : entry,
               prefix + (pair ? entry[0].Scalar() : std::to_string(index++)), text::line_of(entry),
               fields);
    }
  } else if (!node.IsMap()) {
    fields.add(key, text_of(node), line);
  } else if (!key.empty() && node["data"]) {
    add_yaml(node["data"], key, line, fields);
  } else if (node.size() == 3 && node["x"] && node["y"] && node["z"]) {
    fields.add(key, text_of(node["x"]) + " " + text_of(node["y"]) + " " + text_of(node["z"]), line);
  } else {
    for (const auto& entry : node) {
      add_yaml(entry.second, prefix + entry.first.Scalar(), text::line_of(entry.first), fields);
    }
  }
}

// GLib parses OpenCV's XML, because cv::FileStorage recurses without limit and prints its errors in
// old versions. An element gives its text to its parent if it is a list's entry or a matrix's data.
struct XmlReader {
  Fields& fields;
  std::vector<Field> open;

  static XmlReader& of(gpointer data) { return *static_cast<XmlReader*>(data); }

  static void start(GMarkupParseContext* context, const gchar* name, const gchar**, const gchar**,
                    gpointer data, GError** error) {
    std::vector<Field>& open = of(data).open;
    open.push_back(
        {"", open.size() > 1 ? open.back().key.substr(0, kLongestKey) + "." + name : name, "", 0});
    g_markup_parse_context_get_position(context, &open.back().line, nullptr);
    if (open.size() <= text::kMaxDepth) return;
    g_set_error_literal(error, G_MARKUP_ERROR, G_MARKUP_ERROR_PARSE, "nested over 32 levels deep");
  }
  static void append(GMarkupParseContext*, const gchar* text, gsize size, gpointer data, GError**) {
    of(data).open.back().text.append(text, size);
  }
  static void end(GMarkupParseContext*, const gchar* name, gpointer data, GError**) {
    std::vector<Field>& open = of(data).open;
    const std::string key = open.back().key, value = unquoted(open.back().text), tag = name;
    const int line = open.back().line;
    open.pop_back();
    if (!open.empty() && (tag == "_" || tag == "data")) {
      open.back().text += " " + value;
    } else if (open.empty() || !text::trimmed(value).empty()) {
      of(data).fields.add(key, value, line);
    }
  }
};

void add_xml(std::string contents, Fields& fields) {
  XmlReader reader = {fields, {}};
  const GMarkupParser callbacks = {XmlReader::start, XmlReader::end, XmlReader::append, nullptr,
                                   nullptr};
  const std::unique_ptr<GMarkupParseContext, void (*)(GMarkupParseContext*)> parser(
      g_markup_parse_context_new(&callbacks, G_MARKUP_TREAT_CDATA_AS_TEXT, &reader, nullptr),
      g_markup_parse_context_free);
  // GLib takes only UTF-8, and no name or number that we read is outside ASCII.
  for (char& c : contents) c = c & 0x80 ? '_' : c;
  GError* error = nullptr;
  if (g_markup_parse_context_parse(parser.get(), contents.data(), contents.size(), &error)) {
    g_markup_parse_context_end_parse(parser.get(), &error);
  }
  const std::unique_ptr<GError, void (*)(GError*)> problem(error, g_error_free);
  if (problem) fields.fail(std::string("is not valid XML: ") + problem->message);
  if (!fields.find("opencv_storage")) fields.fail("is not OpenCV's XML, in <opencv_storage>");
}

// GKeyFile would refuse these files: two have no section, KITTI's have colons and lines with no
// key, and a ZED's have comments after a value.
void add_lines(const std::string& contents, Fields& fields) {
  std::istringstream lines(contents);
  std::string section, line;
  for (int number = 1; std::getline(lines, line); ++number) {
    // Outside a section, a semicolon parts the rows of a matrix.
    line = text::trimmed(line.substr(0, line.find_first_of(section.empty() ? "#" : "#;")));
    const std::size_t sign = line.find_first_of("=:");
    if (line[0] == '[') {
      section = line.substr(1, std::min(line.find(']') - 1, kLongestKey)) + ".";
    } else if (sign <= kLongestKey) {
      fields.add(section + text::trimmed(line.substr(0, sign)), unquoted(line.substr(sign + 1)),
                 number);
    }
  }
}

// ROS's ost.txt has, for each camera, "[image]" and then the camera's name as sections. A key is on
// a line of its own, and its numbers follow.
Files parse_ost(const std::string& contents, const std::string& path) {
  Files cameras;
  Field* field = nullptr;
  std::istringstream lines(contents);
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    line = text::trimmed(line.substr(0, line.find('#')));
    if (text::lower_case(line) == "[image]") {
      if (cameras.size() == 2) text::fail_at(path, number, "there is a third camera");
      cameras.emplace_back(path);
      field = nullptr;
    } else if (line.empty() || cameras.empty()) {
      continue;
    } else if (line[0] == '[') {
      cameras.back().add("camera_name", line, number);
    } else if (matches(line, "^[a-z ]{4,20}$")) {
      field =
          &cameras.back().by_name.emplace(plain_name(line), Field{path, line, "", number})->second;
    } else if (field) {
      field->text += (field->text.empty() ? "" : " ") + line;
    }
  }
  // It names no model, but camera_calibration gives a pinhole five coefficients or more.
  for (Fields& camera : cameras) {
    camera.add("distortion_model",
               camera.at("distortion").numbers().size() == 4 ? "equidistant" : "plumb_bob");
  }
  return cameras;
}

// What `rs-enumerate-devices -c` prints. Of its many streams, only the infrared ones are a pair,
// and only in the format Y8 are their intrinsics those of the images.
void add_realsense(const std::string& contents, Fields& fields) {
  std::istringstream lines(contents);
  std::string section, line, modes;
  for (int number = 1; std::getline(lines, line); ++number) {
    std::vector<std::string> found;
    if (matches(line, R"re(Intrinsic of "Infrared ([12])"\W+(\d{1,5}x\d{1,5})\W.*Y8)re", &found)) {
      section = (found[0] == "1" ? "Infrared.left." : "Infrared.right.") + found[1] + ".";
      if (found[0] == "2") modes += found[1] + " ";
    } else if (matches(line, R"(Intrinsic |Extrinsic )")) {
      section = matches(line, R"(from "Infrared 1"\s+To\s+"Infrared 2")") ? "Infrared." : "";
    } else if (!section.empty() && matches(line, R"(^\s*([\w ]+):(.*))", &found)) {
      const bool matrix = found[0] == "Rotation Matrix";
      for (int row = 0; matrix && row < 3 && std::getline(lines, line); ++row, ++number)
        found[1] += " " + line;
      const std::string key = found[0] == "Distortion" ? "distortion_model"
                              : found[0] == "Coeffs"   ? "D"
                                                       : found[0];
      fields.add(section + key, found[1], number);
    }
  }
  fields.add("Infrared.modes", modes);
}

// KITTI's calib.txt with its labels cut off: P0, P1 and perhaps P2, P3 and Tr, a line each.
bool add_unlabelled_projections(const std::string& contents, Fields& fields) {
  const std::vector<std::string> lines = text::split(text::trimmed(contents), "\n");
  if (lines.size() < 2 || lines.size() > 5) return false;
  for (const std::string& line : lines) {
    if (!matches(line, R"(^\h*([-+.\de]++[\h,]*){12}$)")) return false;
  }
  for (int i = 0; i < (lines.size() < 4 ? 2 : 4); ++i)
    fields.add("P" + std::to_string(i), lines[i], i + 1);
  return true;
}

// Remap tables are often saved along with a rig, and yaml-cpp would need gigabytes for them. From a
// table's first digit to its last, the brackets are balanced.
std::string without_tables(const std::string& bytes) {
  constexpr std::size_t kShortestTable = 10000;
  std::string kept;
  for (std::size_t at = 0; at < bytes.size() && kept.size() <= text::kMaxFileBytes;) {
    const std::size_t first = std::min(bytes.find_first_of("0123456789", at), bytes.size());
    const std::size_t run = std::strspn(bytes.c_str() + first, "0123456789+-.eE,[] \t\r\n");
    const std::size_t end =
        run == 0 ? first : bytes.find_last_of("0123456789", first + run - 1) + 1;
    const bool table = end - first >= kShortestTable;
    kept.append(bytes, at, (table ? first : end) - at).append(table ? kTable : "");
    at = end;
  }
  return kept;
}

}  // namespace

Files parse_text(std::string bytes, const std::string& path) {
  if (bytes.size() > text::kMaxFileBytes) bytes = without_tables(bytes);
  if (bytes.size() > text::kMaxFileBytes) {
    throw Error(path +
                " is larger than the limit of 1048576 bytes, not counting tables of numbers");
  }
  const std::string contents = text::as_text(std::move(bytes), path);
  // An assignment, or one of KITTI's projections.
  const char* const line = R"(^\h*(\w+\h*=|P\w*\d\h*:\h*[-+\d]\S*\h+[-+\d]))";
  Fields fields(path);
  if (text::trimmed(contents)[0] == '<') {
    add_xml(contents, fields);
  } else if (matches(contents, R"(^ *\[image\] *\n\s*width *$)")) {
    return parse_ost(contents, path);
  } else if (matches(contents, R"(^\h*Intrinsic of "Infrared)")) {
    add_realsense(contents, fields);
  } else if (add_unlabelled_projections(contents, fields)) {
    return {fields};
  } else if (matches(contents, line)) {
    add_lines(contents, fields);
  } else if (contents.find(':') != std::string::npos) {
    add_yaml(text::parse_yaml(contents, path), "", 0, fields);
  }
  return {fields};
}

}  // namespace calibration
}  // namespace cstereo
