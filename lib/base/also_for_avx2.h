// Marks a function whose loops gain from wider vectors. Its results are the same in both copies.
// It must be local to its file, or a shared library would export it.
#pragma once

#include <cstdlib>  // For __GLIBC__.

// The loader picks the copy that the processor can run, which ThreadSanitizer does not survive.
// Older compilers export the copies.
#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 9 && !defined(__SANITIZE_THREAD__)
#define CSTEREO_ALSO_FOR_AVX2 __attribute__((target_clones("avx2", "default"), flatten))
#else
#define CSTEREO_ALSO_FOR_AVX2 __attribute__((flatten))
#endif
