// From filtered matches to the caller's outputs, in plain C++.
#pragma once

#include "cstereo/matcher.h"
#include "lib/matcher/reference/filters.h"
#include "lib/matcher/reference/input.h"

namespace cstereo {
namespace reference {

/// `history` is the temporal filter's, and is empty before the first frame.
void write_outputs(const MatchPlan& plan, const GreyPair& pair, const Estimates& estimates,
                   Image<rules::History>& history, const Outputs& outputs);

void fill_holes(const rules::SearchSpace& search, rules::Margins margins,
                const ImageView<Disparity>& map);

}  // namespace reference
}  // namespace cstereo
