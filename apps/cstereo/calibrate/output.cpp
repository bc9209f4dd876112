#include "apps/cstereo/calibrate/output.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "apps/cstereo/common/file_set.h"
#include "lib/base/strings.h"
#include "lib/io/files.h"

namespace cstereo {
namespace app {
namespace {

bool has_yaml_name(const std::string& path) {
  const std::string extension = support::extension_of(path);
  return extension == ".yaml" || extension == ".yml";
}

constexpr std::size_t kMostRigBytes = 1 << 20;

// Whether a line of the file begins with this key. A rig that is damaged, or of a later version,
// still has it.
bool has_key(const std::string& path, const std::string& key) {
  try {
    return ("\n" + support::read_file(path, kMostRigBytes)).find("\n" + key + ":") !=
           std::string::npos;
  } catch (const Error&) {
    return false;
  }
}

// A name that is free, and that no reader of a folder takes for a calibration.
std::string backup_name(const std::string& path) {
  for (int number = 1;; ++number) {
    std::string name = path + ".old" + std::to_string(number);
    if (!support::exists(name)) return name;
  }
}

void print_fit(const std::string& name, int name_width, const ViewFit& fit) {
  std::printf("%-*s", name_width, name.c_str());
  for (const double error : {fit.reprojection_px, fit.row_error_px}) {
    if (std::isfinite(error)) {
      std::printf(" %12.3f px", error);
    } else {
      std::printf(" %12s   ", "-");
    }
  }
  std::printf("%s%s\n", fit.dropped.empty() ? "" : "  dropped: ", fit.dropped.c_str());
}

std::string pairs_used(const SolvedRig& solved) {
  const auto used = std::count_if(solved.views.begin(), solved.views.end(),
                                  [](const ViewFit& fit) { return fit.dropped.empty(); });
  return std::to_string(used) + " of " + std::to_string(solved.views.size()) + " pairs used";
}

double baseline_of(const Rig& rig) {
  const std::array<double, 3>& t = rig.translation_m;
  return std::hypot(t[0], std::hypot(t[1], t[2]));
}

void print_camera(const char* name, const Camera& camera) {
  std::printf("%-9s focal %.2f, %.2f px, principal point %.2f, %.2f px, %s", name, camera.fx_px,
              camera.fy_px, camera.cx_px, camera.cy_px, to_string(camera.lens));
  if (camera.trusted_angle_rad > 0)
    std::printf(", trusted to %.0f degrees", camera.trusted_angle_rad * 180 / M_PI);
  std::printf("\n");
}

}  // namespace

RigOutput::RigOutput(const std::string& path, bool for_ros, const Strings& inputs) {
  if (for_ros) {
    if (has_yaml_name(path)) throw UsageError("--format ros writes two files: -o must be a folder");
    support::require_folder_possible(path);
    paths_ = {support::join(path, "left.yaml"), support::join(path, "right.yaml")};
  } else {
    if (!has_yaml_name(path)) throw UsageError("-o is " + path + ", but must end in .yaml or .yml");
    paths_ = {path};
  }
  for (const std::string& output : paths_) {
    for (const std::string& input : inputs) {
      if (support::identity_of(output) != support::identity_of(input)) continue;
      throw UsageError(output + " would replace an input");
    }
    if (paths_.size() == 1 || support::is_folder(path)) support::require_writable(output);
    if (support::has_content(output) &&
        !has_key(output, for_ros ? "projection_matrix" : "cstereo_rig")) {
      throw Error(output + " is not " + (for_ros ? "a camera_info" : "a cstereo rig") +
                  " file, so it is not replaced; give -o another name");
    }
  }
}

void RigOutput::write(const Rig& rig) const {
  std::vector<support::NewFile> files;
  const bool for_ros = paths_.size() == 2;
  for (std::size_t i = 0; i < paths_.size(); ++i)
    files.push_back({paths_[i], for_ros ? to_ros_yaml(rig)[i] : to_yaml(rig), ""});
  // The last files appear first, so an old rig is safe before it is replaced.
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    if (!support::has_content(paths_[i])) continue;
    const std::string old = support::read_file(paths_[i], kMostRigBytes);
    if (old != files[i].bytes) files.push_back({backup_name(paths_[i]), old, ""});
  }
  support::write_together(files);
  for (std::size_t i = 0; i < files.size(); ++i)
    report((i < paths_.size() ? "wrote " : "kept the old file as ") + files[i].path);
  if (for_ros && rig.swapped) {
    report(
        "ROS's files cannot record that the images are swapped: left.yaml is for those that come "
        "as the right ones");
  }
}

void print_fits(const SolvedRig& solved, const Strings& names) {
  int width = 8;
  for (const std::string& name : names) width = std::max(width, static_cast<int>(name.size()));
  std::printf("%-*s %15s %15s\n", width, "pair", "reprojection", "row error");
  for (std::size_t i = 0; i < names.size(); ++i) print_fit(names[i], width, solved.views[i]);
  print_fit("overall", width, solved.overall);
  std::printf("%s\n\n", pairs_used(solved).c_str());
}

void print_rig(const Rig& rig) {
  if (rig.width > 0) std::printf("size      %dx%d\n", rig.width, rig.height);
  print_camera("left", rig.left);
  print_camera("right", rig.right);
  std::printf("baseline  %.6g %s\n", baseline_of(rig), rig.metric ? "m" : "(unit unknown)");
  if (rig.swapped) std::printf("images    swapped\n");
}

Strings summary_of(const SolvedRig& solved, const std::string& path) {
  Strings lines = {"wrote " + path, pairs_used(solved),
                   "row error " + text::fixed(solved.overall.row_error_px, 3) + " px",
                   "baseline " + text::fixed(baseline_of(solved.rig), 4) + " m"};
  lines.insert(lines.end(), solved.notes.begin(), solved.notes.end());
  return lines;
}

}  // namespace app
}  // namespace cstereo
