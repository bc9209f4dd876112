#include <cmath>

#include "cstereo/scan.h"
#include "lib/base/strings.h"

namespace cstereo {

std::string encode_scan(const Scan& scan) {
  std::string csv = "angle_rad,range_m\n";
  for (std::size_t beam = 0; beam < scan.ranges_m.size(); ++beam) {
    const double angle_rad = scan.angle_rad(beam), range_m = scan.ranges_m[beam];
    csv += text::fixed(std::fabs(angle_rad) < 1e-9 ? 0 : angle_rad, 6) + ",";
    csv += std::isnan(range_m) ? "nan" : std::isinf(range_m) ? "inf" : text::fixed(range_m, 4);
    csv += "\n";
  }
  return csv;
}

}  // namespace cstereo
