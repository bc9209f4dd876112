// From filtered matches to the caller's outputs, in plain C++.
#pragma once

#include "lib/matcher/engine.h"
#include "lib/matcher/navigation/host.h"
#include "lib/matcher/reference/filters.h"
#include "lib/matcher/reference/input.h"

namespace cstereo {
namespace reference {

/// `history` is the temporal filter's, and is empty before the first frame.
void write_outputs(const MatchPlan& plan, GreyPair& pair, const Estimates& estimates,
                   Image<rules::History>& history, HostNavigation& navigation,
                   const EngineCall& call);

}  // namespace reference
}  // namespace cstereo
