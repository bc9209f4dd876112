// What matcher.py loads with ctypes. Options and parameters come as words of the form NAME=VALUE.
// A function that can fail returns the error's text, or null. Any thread may call any of them.
#include <sstream>

#include "cstereo/error.h"
#include "cstereo/option_table.h"
#include "lib/base/strings.h"
#include "lib/pipeline/overlay/colour_scale.h"
#include "scripts/tuning/match.h"

namespace cstereo {
namespace {

template <typename Set>
void for_each_setting(const char* words, const Set& set) {
  std::istringstream stream(words);
  for (std::string word; stream >> word;) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos) throw OptionError(text::quoted(word) + " is not NAME=VALUE");
    set(word.substr(0, equals), word.substr(equals + 1));
  }
}

struct Settings {
  Settings(const char* option_words, const char* parameter_words) {
    for_each_setting(option_words, [this](const std::string& name, const std::string& value) {
      const OptionRow& row = option_row(name);
      if (!row.of_matcher) throw OptionError(name + " is an option of a pipeline, not a matcher");
      row.set(options, value);
    });
    preset = parameters_of(options.preset);
    for_each_setting(parameter_words, [this](const std::string& name, const std::string& value) {
      if (text::parse_integer(value, parameter(preset, name))) return;
      throw OptionError(name + " is " + text::quoted(value) + ", but must be a whole number");
    });
    validate(options);
    validate(preset);
  }

  Options options;
  PresetParameters preset = {};
};

template <typename Work>
const char* error_of(const Work& work) {
  thread_local std::string message;
  try {
    work();
    return nullptr;
  } catch (const std::exception& error) {
    message = error.what();
    return message.c_str();
  }
}

}  // namespace

extern "C" {

/// Calls `report` for each parameter.
const char* tuning_parameters(const char* options, const char* parameters,
                              void (*report)(const char* name, int value, int least, int most)) {
  return error_of([&] {
    Settings settings(options, parameters);
    for (const PresetRow& row : preset_rows()) {
      report(row.name, row.in(settings.preset), row.least, row.most);
    }
  });
}

/// All four images are packed. The pair is grey, with samples of 1 or 2 bytes.
const char* tuning_match(const char* options, const char* parameters, int width, int height,
                         int sample_bytes, const void* left, const void* right,
                         Disparity* disparity, std::uint8_t* confidence) {
  return error_of([&] {
    const Settings settings(options, parameters);
    const PixelFormat format = sample_bytes == 1 ? PixelFormat::Grey8 : PixelFormat::Grey16;
    tuning::match(settings.options, settings.preset, {left, format, width, height},
                  {right, format, width, height}, {disparity, width, height},
                  {confidence, width, height});
  });
}

/// The overlay's colours, from far to near.
void tuning_palette(BgrPixel* colours, int count) {
  for (int i = 0; i < count; ++i) colours[i] = paint::palette_colour(i / (count - 1.0));
}

}  // extern "C"
}  // namespace cstereo
