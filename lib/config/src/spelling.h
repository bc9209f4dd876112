// Which name a person meant.
#pragma once

#include <string>
#include <vector>

namespace cstereo {
namespace config {

/// The one of `names` (in lower case, at least one) that is fewest slips of the hand from `typed`.
std::string nearest_name(const std::string& typed, const std::vector<std::string>& names);

}  // namespace config
}  // namespace cstereo
