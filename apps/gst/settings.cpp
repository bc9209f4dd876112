#include "apps/gst/settings.h"

#include <algorithm>
#include <memory>

#include "cstereo/calibration.h"
#include "cstereo/config.h"
#include "cstereo/option_table.h"
#include "lib/capture/frame_views.h"

namespace cstereo {
namespace gst {
namespace {

enum : guint {
  kLayout = 1,
  kViews,
  kSwap,
  kOutput,
  kCalibration,
  kCalibrationRight,
  kConfig,
  kFirstHint
};

guint first_option() {
  return kFirstHint + hint_table().size();
}

const auto kFixed = GParamFlags(G_PARAM_READWRITE | GST_PARAM_MUTABLE_READY);
const auto kMutable = GParamFlags(G_PARAM_READWRITE | GST_PARAM_MUTABLE_PLAYING);

// In the order of their C++ enumerations.
const GEnumValue kLayouts[] = {{0, "The left half and the right half", "side-by-side"},
                               {1, "Left above right", "top-bottom"},
                               {2, "Alternate bytes, left first", "interleaved"},
                               {}};
const GEnumValue kOutputs[] = {{0, "Disparity x 256, 0 for none", "disparity"},
                               {1, "Signed disparity x 16, -32768 for none", "raw"},
                               {2, "Millimetres, 0 for none", "depth"},
                               {3, "Colours over the left image", "overlay"},
                               {4, "The rectified left image", "colour"},
                               {}};

// "preset" has the type CstereoPreset. GLib keeps its values for as long as the program runs.
GType enumeration_of(const OptionRow& row) {
  GEnumValue* values = g_new0(GEnumValue, row.choices.size() + 1);
  for (std::size_t i = 0; i < row.choices.size(); ++i) {
    values[i] = {static_cast<gint>(i), row.choices[i].c_str(), row.choices[i].c_str()};
  }
  const std::string name = "Cstereo" + (g_ascii_toupper(row.name[0]) + row.name.substr(1));
  return g_enum_register_static(name.c_str(), values);
}

// Numbers have no limits here: GObject would ignore one outside them, where validate() fails.
GParamSpec* spec_of(const OptionRow& row) {
  using Type = OptionRow::Type;
  const std::string usual = row.get(Options());
  std::string text = row.help + ": " + row.range;
  if (row.type == Type::Integer && !row.word.empty()) {
    text += ", or " + std::to_string(row.word_value) + " for " + row.word;
  }
  const char *name = row.flag.c_str(), *help = text.c_str();
  if (row.type == Type::Toggle)  // The element is live, so auto is on.
    return g_param_spec_boolean(name, name, help, usual != "false", kMutable);
  if (row.type == Type::Integer) {
    const int number = usual == row.word ? row.word_value : std::stoi(usual);
    return g_param_spec_int(name, name, help, G_MININT, G_MAXINT, number, kMutable);
  }
  if (row.type == Type::Real) {
    const double number = g_ascii_strtod(usual.c_str(), nullptr);
    return g_param_spec_double(name, name, help, -G_MAXDOUBLE, G_MAXDOUBLE, number, kMutable);
  }
  if (row.type != Type::Choice)
    return g_param_spec_string(name, name, help, usual.c_str(), kMutable);
  const auto index = std::find(row.choices.begin(), row.choices.end(), usual) - row.choices.begin();
  return g_param_spec_enum(name, name, help, enumeration_of(row), index, kMutable);
}

std::string text_of(const GValue* value) {
  if (G_VALUE_HOLDS_STRING(value))
    return g_value_get_string(value) ? g_value_get_string(value) : "";
  return std::unique_ptr<gchar, decltype(&g_free)>(gst_value_serialize(value), g_free).get();
}

void store(const std::string& text, GValue* value) {
  if (G_VALUE_HOLDS_STRING(value))
    return g_value_set_string(value, text.empty() ? nullptr : text.c_str());
  gst_value_deserialize(value, text.c_str());
}

GParamSpec* text_spec(const char* name, const char* help) {
  return g_param_spec_string(name, name, help, nullptr, kFixed);
}

}  // namespace

void Settings::install(GObjectClass* element_class) {
  // In the order of their ids.
  std::vector<GParamSpec*> specs = {
      g_param_spec_enum("layout", "layout", "How a frame holds both images",
                        g_enum_register_static("CstereoLayout", kLayouts), 0, kFixed),
      text_spec("views", (capture::kViewsForm + std::string(": ") + capture::kViewsHelp).c_str()),
      g_param_spec_boolean("swap", "swap", "The two images are the other way round", FALSE, kFixed),
      g_param_spec_enum("output", "output", "What the output frames hold",
                        g_enum_register_static("CstereoOutput", kOutputs), 0, kFixed),
      text_spec("calibration", "The rig's calibration file; without it, frames must be rectified"),
      text_spec("calibration-right", "The second file, of a calibration that has two"),
      text_spec("config", "A settings file, which the other properties override")};
  for (const HintRow& row : hint_table()) {
    specs.push_back(text_spec(row.name, (row.value + std::string(": ") + row.help).c_str()));
  }
  for (const OptionRow& row : option_table()) specs.push_back(spec_of(row));
  guint id = 0;
  for (GParamSpec* spec : specs) g_object_class_install_property(element_class, ++id, spec);
}

bool Settings::set(guint id, const GValue* value) {
  const Lock lock(mutex_);
  if (id >= first_option()) {
    given_[id - first_option()] = text_of(value);
    changed_ = true;
  } else if (running_) {
    return false;
  } else if (id == kLayout) {
    setup_.layout = static_cast<FrameLayout>(g_value_get_enum(value));
  } else if (id == kViews) {
    setup_.views = text_of(value);
  } else if (id == kSwap) {
    setup_.swap = g_value_get_boolean(value) != FALSE;
  } else if (id == kOutput) {
    setup_.output = static_cast<Output>(g_value_get_enum(value));
  } else if (id >= kFirstHint) {
    setup_.hints[id - kFirstHint] = text_of(value);
    if (text_of(value).empty()) setup_.hints.erase(id - kFirstHint);
  } else {
    (id == kConfig ? setup_.config : calibration_[id - kCalibration]) = text_of(value);
  }
  return true;
}

void Settings::get(guint id, GValue* value) const {
  const Lock lock(mutex_);
  if (id == kLayout) return g_value_set_enum(value, static_cast<int>(setup_.layout));
  if (id == kViews) return store(setup_.views, value);
  if (id == kSwap) return g_value_set_boolean(value, setup_.swap);
  if (id == kOutput) return g_value_set_enum(value, static_cast<int>(setup_.output));
  if (id >= kFirstHint && id < first_option()) {
    return store(setup_.hints.count(id - kFirstHint) ? setup_.hints.at(id - kFirstHint) : "",
                 value);
  }
  if (id < kFirstHint)
    return store(id == kConfig ? setup_.config : calibration_[id - kCalibration], value);
  const OptionRow& row = option_table()[id - first_option()];
  const auto given = given_.find(id - first_option());
  const std::string text = given != given_.end() ? given->second : row.get(from_file_);
  if (G_VALUE_HOLDS_INT(value) && text == row.word) return g_value_set_int(value, row.word_value);
  if (G_VALUE_HOLDS_BOOLEAN(value)) return g_value_set_boolean(value, text != "false");
  store(text, value);
}

void Settings::start() {
  const Lock lock(mutex_);
  from_file_ = setup_.config.empty() ? Options() : load_options(setup_.config);
  running_ = true;
  changed_ = false;
}

void Settings::stop() {
  const Lock lock(mutex_);
  running_ = false;
}

Setup Settings::setup() const {
  const Lock lock(mutex_);
  Setup setup = setup_;
  for (const std::string& path : calibration_) {
    if (!path.empty()) setup.calibration.push_back(path);
  }
  return setup;
}

Options Settings::options() const {
  const Lock lock(mutex_);
  Options options = from_file_;
  for (const auto& given : given_) option_table()[given.first].set(options, given.second);
  return options;
}

bool Settings::take_change() {
  const Lock lock(mutex_);
  const bool changed = changed_;
  changed_ = false;
  return changed;
}

}  // namespace gst
}  // namespace cstereo
