// The routines for any processor, in whatever vectors the compiler finds for them.
#include "lib/matcher/cpu/rows/table.h"

const cstereo::cpu::Routines& cstereo::cpu::portable_routines() {
  return kRoutines;
}
