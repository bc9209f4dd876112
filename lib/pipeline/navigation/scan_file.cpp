#include <cmath>

#include "cstereo/error.h"
#include "cstereo/scan.h"
#include "lib/base/strings.h"

namespace cstereo {

std::string encode_scan(const Scan& scan) {
  if (scan.clear_m.size() != scan.ranges_m.size()) {
    throw Error("the scan to write must have a clear_m for each of its ranges");
  }
  std::string csv = "angle_rad,range_m,clear_m\n";
  for (std::size_t beam = 0; beam < scan.ranges_m.size(); ++beam) {
    const double angle_rad = scan.angle_rad(beam), range_m = scan.ranges_m[beam];
    csv += text::fixed(std::fabs(angle_rad) < 1e-9 ? 0 : angle_rad, 6) + ",";
    csv += std::isfinite(range_m) ? text::fixed(range_m, 4)
           : std::isnan(range_m)  ? "nan"
           : range_m > 0          ? "inf"
                                  : "-inf";
    csv += "," + text::fixed(scan.clear_m[beam], 4) + "\n";
  }
  return csv;
}

}  // namespace cstereo
