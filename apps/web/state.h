// What the page reads, as JSON.
#pragma once

#include <string>

#include "cstereo/option_table.h"
#include "cstereo/pipeline.h"

namespace cstereo {
namespace web {

/// The latest result, and how the run is going.
struct Shown {
  Frame frame;
  std::uint64_t serial = 0;  ///< Rises with each new frame. It is 0 before the first.
  std::string statistics;    ///< Figures, with ", " between them.
  double silent_s = 0;       ///< Above 0 only once the next frame is overdue.
  Options options;           ///< As they were given. The frame has those that were used.

  bool current() const { return serial > 0 && silent_s == 0; }
  bool metric() const { return frame.geometry.baseline_m > 0; }
};

/// A file's name has no control, since a viewer must not make the robot open its files. Nor has the
/// backend, for which the camera's memory was chosen.
inline bool has_control(const OptionRow& row) {
  return row.type != OptionRow::Type::File && row.name != "backend";
}

/// The rows that have a control.
std::string controls_json();

/// `x` and `y` are the pointer's place in the map, from 0 to 1.
std::string state_json(const Shown& shown, double x, double y, std::uint64_t pictures_encoded);

}  // namespace web
}  // namespace cstereo
