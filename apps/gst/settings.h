// The element's properties. Thread-safe: an application sets them while frames stream.
#pragma once

#include <gst/gst.h>

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "cstereo/capture.h"
#include "cstereo/options.h"

namespace cstereo {
namespace gst {

enum class Output { Disparity, Raw, Depth, Overlay, Colour };

/// What decides the caps or names a file, and so cannot change while the element runs.
struct Setup {
  FrameLayout layout = FrameLayout::SideBySide;
  std::string views;
  bool swap = false;
  Output output = Output::Disparity;
  std::vector<std::string> calibration;
  std::map<guint, std::string> hints;  ///< By the index of the row in hint_table().
  std::string config;
};

class Settings {
 public:
  static void install(GObjectClass* element_class);

  /// False, with nothing changed, for a part of the Setup between start() and stop().
  bool set(guint id, const GValue* value);
  void get(guint id, GValue* value) const;

  /// Reads the settings file. Throws Error.
  void start();
  void stop();

  Setup setup() const;

  /// The file's options, under those that were set as properties. Throws OptionError.
  Options options() const;

  /// Whether options() has changed since the last call, or since start().
  bool take_change();

 private:
  using Lock = std::lock_guard<std::mutex>;

  mutable std::mutex mutex_;
  Setup setup_;
  std::string calibration_[2];
  Options from_file_;
  std::map<guint, std::string> given_;  ///< By the index of the option's row.
  bool running_ = false, changed_ = false;
};

}  // namespace gst
}  // namespace cstereo
