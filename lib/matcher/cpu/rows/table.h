// Included once for each instruction set. All of rows/ has internal linkage, so the copies never
// meet.
#pragma once

#include "lib/matcher/cpu/rows/centre_census.h"
#include "lib/matcher/cpu/rows/consistency.h"
#include "lib/matcher/cpu/rows/costs.h"
#include "lib/matcher/cpu/rows/descriptors.h"
#include "lib/matcher/cpu/rows/filters.h"
#include "lib/matcher/cpu/rows/paths.h"
#include "lib/matcher/cpu/rows/speckles.h"
#include "lib/matcher/cpu/rows/upsampling.h"
#include "lib/matcher/cpu/rows/verification.h"

namespace cstereo {
namespace cpu {
namespace {

constexpr Routines kRoutines = {
    kLanes,        pad_row, centre_census,    export_cells,   denoise, describe, merge_blocks,
    costs,         cross,   select,           flush,          shrink,  verify,   check_consistency,
    draw_together, smooth,  label_components, erase_speckles, upsample};

}  // namespace
}  // namespace cpu
}  // namespace cstereo
