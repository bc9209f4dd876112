// From what is on the disk to fields.
#pragma once

#include "calibration/files/fields.h"

namespace cstereo {
namespace calibration {

using Files = std::vector<Fields>;

/// Reads a file, an archive or a folder, told apart by content. One that holds a file for each
/// camera gives two lists of fields.
Files read_container(const std::string& path);

/// YAML, JSON, OpenCV's XML, ROS's ost.txt, or lines of "key=value" under optional "[section]"s.
Files parse_text(std::string bytes, const std::string& path);

/// The text of the array in NumPy's .npy file, or in the start of a large one.
std::string parse_npy(const std::string& bytes, const std::string& path);

/// The variables of MATLAB's .mat file.
Fields read_mat(const std::string& path);

/// Throws Error unless these bytes are sound variables of a .mat file of version 5 to 7.
void check_mat_elements(const std::string& bytes, const std::string& path);

}  // namespace calibration
}  // namespace cstereo
