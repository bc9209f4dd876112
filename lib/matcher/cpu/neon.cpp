#define CSTEREO_SIMD_NEON
#include "lib/matcher/cpu/rows/table.h"

const cstereo::cpu::Routines& cstereo::cpu::neon_routines() {
  return kRoutines;
}
