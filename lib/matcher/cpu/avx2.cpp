// AVX2 is turned on by a pragma, after every header that other files share. With -mavx2 their
// inline functions would be compiled for it too, and the linker could pick those for everyone.
#include <immintrin.h>

#include <algorithm>
#include <cstring>

#include "lib/matcher/cpu/routines.h"

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,popcnt"))), apply_to = function)
#else
#pragma GCC target("avx2,popcnt")
#endif

#define CSTEREO_SIMD_AVX2
#include "lib/matcher/cpu/rows/table.h"

#ifdef __clang__
#pragma clang attribute pop
#endif

const cstereo::cpu::Routines& cstereo::cpu::avx2_routines() {
  return kRoutines;
}
