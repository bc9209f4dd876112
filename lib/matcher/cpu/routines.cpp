#include "lib/matcher/cpu/routines.h"

#if defined(CSTEREO_HAS_NEON) && defined(__arm__)
#include <sys/auxv.h>
#endif

namespace cstereo {
namespace cpu {

const Routines* routines_for(CpuEngine engine) {
  const bool any = engine == CpuEngine::Auto;
#if defined(CSTEREO_HAS_AVX2)
  __builtin_cpu_init();
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt");
  if (has_avx2 && (any || engine == CpuEngine::Avx2)) return &avx2_routines();
#elif defined(CSTEREO_HAS_NEON)
#ifdef __arm__
  constexpr unsigned long kNeonCapability = 1 << 12;
  const bool has_neon = (getauxval(AT_HWCAP) & kNeonCapability) != 0;
#else
  const bool has_neon = true;
#endif
  if (has_neon && (any || engine == CpuEngine::Neon)) return &neon_routines();
#endif
  return any || engine == CpuEngine::Portable ? &portable_routines() : nullptr;
}

}  // namespace cpu
}  // namespace cstereo
