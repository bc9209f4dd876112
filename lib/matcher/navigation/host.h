// The ground, the scan and the limits on the CPU. Both CPU engines use it.
#pragma once

#include <vector>

#include "lib/matcher/navigation/navigation.h"

namespace cstereo {
namespace cpu {
class Pool;
}

class HostNavigation {
 public:
  /// Writes the request's result, if it has one. `map` has no filled holes. `pool` may be null.
  void scan(const Navigation& request, rules::Plane<const Disparity> map, rules::Grey left,
            cpu::Pool* pool);

 private:
  rules::Vector find_ground(const rules::GroundFit& fit);

  rules::GroundState ground_ = {};
  std::vector<rules::Sighting> sightings_;
};

/// Applies the request's limits and mask, if it has any. `confidence` may have no data.
void apply_limits(const Navigation& request, rules::Plane<Disparity> map,
                  rules::Plane<std::uint8_t> confidence, cpu::Pool* pool);

}  // namespace cstereo
