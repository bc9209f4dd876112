// A format is a tool's conventions: where it puts each camera, which way its poses point, and its
// unit. Its reader reports what the files say, and resolve_ambiguities() settles what is doubtful.
#pragma once

#include "calibration/files/cameras.h"
#include "calibration/files/containers.h"

namespace cstereo {
namespace calibration {

using Rigs = std::vector<Rig>;

/// The unit of a file's lengths.
enum class Unit {
  Stated,       ///< The format requires the file to say.
  Metres,       ///< By the format's convention, which people break.
  Millimetres,  ///< Likewise.
  Unknown,      ///< Whatever the board's squares were measured in.
};

/// What a reader is told, and what it learns besides the rigs.
struct Reading {
  explicit Reading(const CalibrationHints& given) : hints(given) {}
  bool cameras_are_chosen() const { return hints.left_camera != hints.right_camera; }

  const CalibrationHints& hints;
  Notes notes;
  std::vector<std::string> paths;  ///< Of the files that were read.
  double metres_per_unit = 0;      ///< If the file says.
  bool size_is_sure = false;       ///< The principal points may then be far from the centre.
};

constexpr char kDepthAi[] = "DepthAI";

enum : unsigned { kTwoFiles = 1, kCamerasHint = 2, kLensHint = 4 };

struct Format {
  const char* name;
  Unit unit;
  unsigned takes;
  bool (*recognise)(const Fields& file);
  Rigs (*read)(const Files& files, Reading& reading);
};

/// The format of one file or two. Throws Error if they share none, or if it cannot take a hint.
const Format& format_of(const Files& files, const CalibrationHints& hints);

Rigs read_depthai(const Files& files, Reading& reading);
Rigs read_euroc(const Files& files, Reading& reading);
Rigs read_kalibr(const Files& files, Reading& reading);
Rigs read_kitti(const Files& files, Reading& reading);
Rigs read_matlab(const Files& files, Reading& reading);
Rigs read_middlebury(const Files& files, Reading& reading);
Rigs read_named_arrays(const Files& files, Reading& reading);
Rigs read_orb_slam(const Files& files, Reading& reading);
Rigs read_realsense(const Files& files, Reading& reading);
Rigs read_rig_file(const Files& files, Reading& reading);
Rigs read_ros(const Files& files, Reading& reading);
Rigs read_vins(const Files& files, Reading& reading);
Rigs read_zed(const Files& files, Reading& reading);

bool has_named_arrays(const Fields& file);

/// Leaves the rig valid, with a note for each thing assumed, or throws Error.
void resolve_ambiguities(Rig& rig, Unit unit, Reading& reading);

/// A principal point lies near the centre of its image, which tells a wrong size from a right one.
bool suits_principal_points(const Rig& rig, const cv::Size& size);
std::string size_by_principal_points(const Rig& rig);

}  // namespace calibration
}  // namespace cstereo
