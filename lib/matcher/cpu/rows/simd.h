// Vectors. Their operators are the compiler's own; this header adds what those lack, and is the
// only one with intrinsics. The portable versions, which come last, say what each function does.
#pragma once

#if defined(CSTEREO_SIMD_AVX2)
#include <immintrin.h>
#elif defined(CSTEREO_SIMD_NEON)
#include <arm_neon.h>
#endif

#include <algorithm>
#include <cstring>

#include "lib/matcher/cpu/routines.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the CPU engine needs a little-endian processor"
#endif

#define CSTEREO_INLINE inline __attribute__((always_inline))

namespace cstereo {
namespace cpu {
namespace {

#ifdef CSTEREO_SIMD_AVX2
constexpr int kLanes = 32;
#else
constexpr int kLanes = 16;
#endif
constexpr int kShortLanes = kLanes / 2, kQuadLanes = kLanes / 4;

typedef std::uint8_t Bytes __attribute__((vector_size(kLanes)));
typedef std::int8_t SignedBytes __attribute__((vector_size(kLanes)));
typedef std::int16_t Shorts __attribute__((vector_size(kLanes)));
typedef std::uint16_t UnsignedShorts __attribute__((vector_size(kLanes)));
typedef std::uint32_t Quads __attribute__((vector_size(kLanes)));

template <typename Vector = Bytes>
CSTEREO_INLINE Vector load(const void* from) {
  Vector value;
  std::memcpy(&value, from, sizeof value);
  return value;
}
template <typename Vector>
CSTEREO_INLINE void store(void* to, Vector value) {
  std::memcpy(to, &value, sizeof value);
}
CSTEREO_INLINE Bytes bytes_of(std::uint8_t value) {
  return Bytes{} + value;
}
CSTEREO_INLINE Shorts shorts_of(std::int16_t value) {
  return Shorts{} + value;
}

CSTEREO_INLINE Bytes lane_numbers() {
  return load(
      "\0\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17\20\21\22\23\24\25\26\27\30\31\32\33\34\35\36\37");
}

#if defined(CSTEREO_SIMD_AVX2)

using Raw = __m256i;

CSTEREO_INLINE Bytes least(Bytes a, Bytes b) {
  return Bytes(_mm256_min_epu8(Raw(a), Raw(b)));
}
CSTEREO_INLINE Shorts least(Shorts a, Shorts b) {
  return Shorts(_mm256_min_epi16(Raw(a), Raw(b)));
}
CSTEREO_INLINE Shorts most(Shorts a, Shorts b) {
  return Shorts(_mm256_max_epi16(Raw(a), Raw(b)));
}
CSTEREO_INLINE Shorts magnitude(Shorts a) {
  return Shorts(_mm256_abs_epi16(Raw(a)));
}
CSTEREO_INLINE Bytes plus(Bytes a, Bytes b) {
  return Bytes(_mm256_adds_epu8(Raw(a), Raw(b)));
}
CSTEREO_INLINE Bytes minus(Bytes a, Bytes b) {
  return Bytes(_mm256_subs_epu8(Raw(a), Raw(b)));
}
CSTEREO_INLINE Bytes least_lane(Bytes a) {
  __m128i half = _mm_min_epu8(_mm256_castsi256_si128(Raw(a)), _mm256_extracti128_si256(Raw(a), 1));
  half = _mm_min_epu8(half, _mm_srli_epi16(half, 8));
  return Bytes(_mm256_broadcastb_epi8(_mm_minpos_epu16(half)));
}
CSTEREO_INLINE UnsignedShorts least(UnsignedShorts a, UnsignedShorts b) {
  return UnsignedShorts(_mm256_min_epu16(Raw(a), Raw(b)));
}
CSTEREO_INLINE UnsignedShorts lesser_keys(Bytes high, Bytes low) {
  return least(UnsignedShorts(_mm256_unpacklo_epi8(Raw(low), Raw(high))),
               UnsignedShorts(_mm256_unpackhi_epi8(Raw(low), Raw(high))));
}
CSTEREO_INLINE unsigned least_key(UnsignedShorts a) {
  const __m128i half =
      _mm_min_epu16(_mm256_castsi256_si128(Raw(a)), _mm256_extracti128_si256(Raw(a), 1));
  return _mm_cvtsi128_si32(_mm_minpos_epu16(half)) & 0xffff;
}
CSTEREO_INLINE Bytes lanes_below(Bytes before, Bytes a) {
  return Bytes(
      _mm256_alignr_epi8(Raw(a), _mm256_permute2x128_si256(Raw(before), Raw(a), 0x21), 15));
}
CSTEREO_INLINE Bytes lanes_above(Bytes a, Bytes after) {
  return Bytes(_mm256_alignr_epi8(_mm256_permute2x128_si256(Raw(a), Raw(after), 0x21), Raw(a), 1));
}
CSTEREO_INLINE unsigned lane_bits(Bytes mask) {
  return _mm256_movemask_epi8(Raw(mask));
}
CSTEREO_INLINE Shorts load_widened(const std::uint8_t* from) {
  return Shorts(_mm256_cvtepu8_epi16(load<__m128i>(from)));
}
CSTEREO_INLINE Bytes narrow(Quads a, Quads b, Quads c, Quads d) {
  const Raw mixed =
      _mm256_packus_epi16(_mm256_packus_epi32(Raw(a), Raw(b)), _mm256_packus_epi32(Raw(c), Raw(d)));
  return Bytes(_mm256_permutevar8x32_epi32(mixed, Raw(Quads{0, 4, 1, 5, 2, 6, 3, 7})));
}
CSTEREO_INLINE void load_halves(const std::uint32_t* from, Shorts& low, Shorts& high) {
  const Quads a = load<Quads>(from), b = load<Quads>(from + kQuadLanes);
  low =
      Shorts(_mm256_permute4x64_epi64(_mm256_packus_epi32(Raw(a & 0xffff), Raw(b & 0xffff)), 0xd8));
  high = Shorts(_mm256_permute4x64_epi64(_mm256_packus_epi32(Raw(a >> 16), Raw(b >> 16)), 0xd8));
}
CSTEREO_INLINE void store_joined(void* to, Shorts low, Shorts high) {
  const Raw a = _mm256_unpacklo_epi16(Raw(low), Raw(high)),
            b = _mm256_unpackhi_epi16(Raw(low), Raw(high));
  store(to, _mm256_permute2x128_si256(a, b, 0x20));
  store(static_cast<Raw*>(to) + 1, _mm256_permute2x128_si256(a, b, 0x31));
}
CSTEREO_INLINE void store_far(void* to, Bytes a) {
  _mm256_stream_si256(static_cast<Raw*>(to), Raw(a));
}
inline void flush() {
  _mm_sfence();
}

// AVX2 counts bits by looking nibbles up, so a byte is stored as two digits, and a probe is the two
// tables of their distances from the left byte.
constexpr int kDigitsPerByte = 2;

struct Distances {
  alignas(16) std::uint8_t table[256];  ///< Entry 16 * a + b counts a ^ b.

  Distances() {
    for (int i = 0; i < 256; ++i) table[i] = __builtin_popcount((i ^ i >> 4) & 15);
  }
  CSTEREO_INLINE Raw row(unsigned offset) const {
    return _mm256_broadcastsi128_si256(load<__m128i>(table + offset));
  }
};
inline const Distances& distances() {
  static const Distances instance;
  return instance;
}

struct Digits {
  Raw low, high;
};
using Probe = Digits;

CSTEREO_INLINE Probe probe(const Distances& all, unsigned bits) {
  return {all.row(bits << 4 & 240), all.row(bits & 240)};
}
CSTEREO_INLINE Digits load_digits(const std::uint8_t* from, std::ptrdiff_t stride) {
  Raw low = load<Raw>(from), high = load<Raw>(from + stride);
  __asm__("" : "+x"(low), "+x"(high));  // Or the compiler loads them again for each use.
  return {low, high};
}
CSTEREO_INLINE Bytes count_differences(Probe left, Digits right) {
  return Bytes(_mm256_shuffle_epi8(left.low, right.low)) +
         Bytes(_mm256_shuffle_epi8(left.high, right.high));
}
CSTEREO_INLINE void store_digits(std::uint8_t* to, int stride, Bytes a) {
  store(to, a & 15);
  store(to + stride, a >> 4);
}

CSTEREO_INLINE void store_columns(WindowColumn* to, Quads a, Quads b, Quads c) {
  const Raw ab[] = {_mm256_unpacklo_epi32(Raw(a), Raw(b)), _mm256_unpackhi_epi32(Raw(a), Raw(b))};
  const Raw c0[] = {_mm256_unpacklo_epi32(Raw(c), Raw{}), _mm256_unpackhi_epi32(Raw(c), Raw{})};
  for (int i = 0; i < 2; ++i) {
    const Raw even = _mm256_unpacklo_epi64(ab[i], c0[i]), odd = _mm256_unpackhi_epi64(ab[i], c0[i]);
    store(to + 2 * i, _mm256_permute2x128_si256(even, odd, 0x20));
    store(to + 2 * i + 4, _mm256_permute2x128_si256(even, odd, 0x31));
  }
}
CSTEREO_INLINE int window_cost(const WindowColumn* a, const WindowColumn* b, int step) {
  int sum = 0;
  for (int i = -step; i <= step; i += step) {
    sum += __builtin_popcountll(load<std::uint64_t>(a + i) ^ load<std::uint64_t>(b + i)) +
           __builtin_popcount(a[i].words[2] ^ b[i].words[2]);
  }
  return sum;
}
/// Window b is in the lower half of a vector, and c in the upper.
CSTEREO_INLINE int lesser_window_cost(const WindowColumn* a, const WindowColumn* b,
                                      const WindowColumn* c, int step) {
  const Probe zero = probe(distances(), 0);
  Bytes sums = {};
  for (int i = -step; i <= step; i += step) {
    const Raw both = _mm256_inserti128_si256(_mm256_castsi128_si256(load<__m128i>(b + i)),
                                             load<__m128i>(c + i), 1);
    const Bytes bits = Bytes(both ^ _mm256_broadcastsi128_si256(load<__m128i>(a + i)));
    sums += count_differences(zero, {Raw(bits & 15), Raw(bits >> 4)});
  }
  const Raw parts = _mm256_sad_epu8(Raw(sums), Raw{}), totals = parts + _mm256_srli_si256(parts, 8);
  return _mm_cvtsi128_si32(
      _mm_min_epi16(_mm256_castsi256_si128(totals), _mm256_extracti128_si256(totals, 1)));
}

#elif defined(CSTEREO_SIMD_NEON)

using Raw = uint8x16_t;

CSTEREO_INLINE Bytes least(Bytes a, Bytes b) {
  return Bytes(vminq_u8(Raw(a), Raw(b)));
}
CSTEREO_INLINE Shorts least(Shorts a, Shorts b) {
  return Shorts(vminq_s16(int16x8_t(a), int16x8_t(b)));
}
CSTEREO_INLINE Shorts most(Shorts a, Shorts b) {
  return Shorts(vmaxq_s16(int16x8_t(a), int16x8_t(b)));
}
CSTEREO_INLINE Shorts magnitude(Shorts a) {
  return Shorts(vabsq_s16(int16x8_t(a)));
}
CSTEREO_INLINE Bytes plus(Bytes a, Bytes b) {
  return Bytes(vqaddq_u8(Raw(a), Raw(b)));
}
CSTEREO_INLINE Bytes minus(Bytes a, Bytes b) {
  return Bytes(vqsubq_u8(Raw(a), Raw(b)));
}
CSTEREO_INLINE Bytes least_lane(Bytes a) {
#ifdef __aarch64__
  return Bytes(vdupq_n_u8(vminvq_u8(Raw(a))));
#else
  uint8x8_t half = vmin_u8(vget_low_u8(Raw(a)), vget_high_u8(Raw(a)));
  for (int i = 0; i < 3; ++i) half = vpmin_u8(half, half);
  return Bytes(vcombine_u8(half, half));
#endif
}
CSTEREO_INLINE UnsignedShorts least(UnsignedShorts a, UnsignedShorts b) {
  return UnsignedShorts(vminq_u16(uint16x8_t(a), uint16x8_t(b)));
}
CSTEREO_INLINE UnsignedShorts lesser_keys(Bytes high, Bytes low) {
  const uint8x16x2_t keys = vzipq_u8(Raw(low), Raw(high));
  return least(UnsignedShorts(keys.val[0]), UnsignedShorts(keys.val[1]));
}
CSTEREO_INLINE unsigned least_key(UnsignedShorts a) {
#ifdef __aarch64__
  return vminvq_u16(uint16x8_t(a));
#else
  uint16x4_t half = vmin_u16(vget_low_u16(uint16x8_t(a)), vget_high_u16(uint16x8_t(a)));
  for (int i = 0; i < 2; ++i) half = vpmin_u16(half, half);
  return vget_lane_u16(half, 0);
#endif
}
CSTEREO_INLINE Bytes lanes_below(Bytes before, Bytes a) {
  return Bytes(vextq_u8(Raw(before), Raw(a), 15));
}
CSTEREO_INLINE Bytes lanes_above(Bytes a, Bytes after) {
  return Bytes(vextq_u8(Raw(a), Raw(after), 1));
}
CSTEREO_INLINE unsigned lane_bits(Bytes mask) {
  const Raw bits = Raw(mask & Bytes{1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128});
  uint8x8_t sums = vpadd_u8(vget_low_u8(bits), vget_high_u8(bits));
  for (int i = 0; i < 2; ++i) sums = vpadd_u8(sums, sums);
  return vget_lane_u16(vreinterpret_u16_u8(sums), 0);
}
CSTEREO_INLINE Shorts load_widened(const std::uint8_t* from) {
  return Shorts(vmovl_u8(vld1_u8(from)));
}
CSTEREO_INLINE Bytes narrow(Quads a, Quads b, Quads c, Quads d) {
  return Bytes(vuzpq_u8(vuzpq_u8(Raw(a), Raw(b)).val[0], vuzpq_u8(Raw(c), Raw(d)).val[0]).val[0]);
}
CSTEREO_INLINE Bytes count_bits(Bytes a) {
  return Bytes(vcntq_u8(Raw(a)));
}
CSTEREO_INLINE int lane_sum(Bytes a) {
#ifdef __aarch64__
  return vaddlvq_u8(Raw(a));
#else
  const uint8x8_t half = vadd_u8(vget_low_u8(Raw(a)), vget_high_u8(Raw(a)));
  return vget_lane_u32(vreinterpret_u32_u64(vpaddl_u32(vpaddl_u16(vpaddl_u8(half)))), 0);
#endif
}

#else

template <typename Vector>
CSTEREO_INLINE Vector least(Vector a, Vector b) {
  return a < b ? a : b;
}
CSTEREO_INLINE Shorts most(Shorts a, Shorts b) {
  return a > b ? a : b;
}
CSTEREO_INLINE Shorts magnitude(Shorts a) {
  return most(a, -a);
}

/// These two saturate.
CSTEREO_INLINE Bytes plus(Bytes a, Bytes b) {
  return a + least(b, ~a);
}
CSTEREO_INLINE Bytes minus(Bytes a, Bytes b) {
  return a - least(a, b);
}

/// The least lane, in every lane.
CSTEREO_INLINE Bytes least_lane(Bytes a) {
  std::uint8_t lanes[kLanes], lowest = 255;
  store(lanes, a);
  for (const std::uint8_t lane : lanes) lowest = lane < lowest ? lane : lowest;
  return bytes_of(lowest);
}

/// Each lane's two bytes make a key. The result holds the lesser of each of some pairs of keys.
CSTEREO_INLINE UnsignedShorts lesser_keys(Bytes high, Bytes low) {
  const UnsignedShorts a = UnsignedShorts(high), b = UnsignedShorts(low);
  return least(a << 8 | (b & 255), (a & 0xff00) | b >> 8);
}
CSTEREO_INLINE unsigned least_key(UnsignedShorts a) {
  std::uint16_t lanes[kShortLanes], lowest = 0xffff;
  store(lanes, a);
  for (const std::uint16_t lane : lanes) lowest = lane < lowest ? lane : lowest;
  return lowest;
}

typedef std::uint64_t Halves __attribute__((vector_size(kLanes)));

/// Each lane of `a` replaced by the one below or above it, in a run of vectors.
CSTEREO_INLINE Bytes lanes_below(Bytes before, Bytes a) {
  return Bytes(Halves(a) << 8 | Halves{Halves(before)[1], Halves(a)[0]} >> 56);
}
CSTEREO_INLINE Bytes lanes_above(Bytes a, Bytes after) {
  return Bytes(Halves(a) >> 8 | Halves{Halves(a)[1], Halves(after)[0]} << 56);
}

/// A bit for each lane of a comparison's result.
CSTEREO_INLINE unsigned lane_bits(Bytes mask) {
  const Quads ones = Quads(mask & 1);
  unsigned bits = 0;
  for (int i = 0; i < kQuadLanes; ++i) bits |= ones[i] * 0x10204080U >> 28 << 4 * i;
  return bits;
}

CSTEREO_INLINE Shorts load_widened(const std::uint8_t* from) {
  return Shorts{from[0], from[1], from[2], from[3], from[4], from[5], from[6], from[7]};
}

/// Four vectors of values below 256, in order.
CSTEREO_INLINE Bytes narrow(Quads a, Quads b, Quads c, Quads d) {
  const Quads run[] = {a, b, c, d};
  std::uint32_t wide[kLanes];
  std::uint8_t lanes[kLanes];
  std::memcpy(wide, run, sizeof wide);
  std::copy_n(wide, kLanes, lanes);
  return load(lanes);
}

CSTEREO_INLINE Bytes count_bits(Bytes a) {
  const Quads twos = Quads(a) - (Quads(a) >> 1 & 0x55555555U);
  const Quads fours = (twos & 0x33333333U) + (twos >> 2 & 0x33333333U);
  return Bytes((fours + (fours >> 4)) & 0x0f0f0f0fU);
}

/// Of lanes below 128.
CSTEREO_INLINE int lane_sum(Bytes a) {
  const std::uint64_t bytes = Halves(a)[0] + Halves(a)[1], low = 0x00ff00ff00ff00ffU;
  return static_cast<int>(((bytes & low) + (bytes >> 8 & low)) * 0x0001000100010001U >> 48);
}

#endif

#ifndef CSTEREO_SIMD_AVX2

/// To an aligned address that will not be read soon. Other threads see it after a flush.
CSTEREO_INLINE void store_far(void* to, Bytes a) {
  store(to, a);
}
inline void flush() {}

/// A 32-bit word for each lane, as its two halves.
CSTEREO_INLINE void load_halves(const std::uint32_t* from, Shorts& low, Shorts& high) {
  for (int i = 0; i < kShortLanes; ++i) {
    low[i] = static_cast<std::int16_t>(from[i]);
    high[i] = static_cast<std::int16_t>(from[i] >> 16);
  }
}
CSTEREO_INLINE void store_joined(void* to, Shorts low, Shorts high) {
  std::int16_t halves[2 * kShortLanes];
  for (int i = 0; i < kShortLanes; ++i) {
    halves[2 * i] = low[i];
    halves[2 * i + 1] = high[i];
  }
  std::memcpy(to, halves, sizeof halves);
}

constexpr int kDigitsPerByte = 1;
CSTEREO_INLINE void store_digits(std::uint8_t* to, int, Bytes a) {
  store(to, a);
}

struct Distances {};
inline const Distances& distances() {
  static const Distances instance = {};
  return instance;
}

/// One byte of a left word, ready to meet that byte of many right words.
using Probe = Bytes;
using Digits = Bytes;

CSTEREO_INLINE Probe probe(const Distances&, unsigned bits) {
  return bytes_of(bits);
}
CSTEREO_INLINE Digits load_digits(const std::uint8_t* from, std::ptrdiff_t) {
  return load(from);
}
CSTEREO_INLINE Bytes count_differences(Probe left, Digits right) {
  return count_bits(left ^ right);
}

/// A column for each lane of three rows.
CSTEREO_INLINE void store_columns(WindowColumn* to, Quads a, Quads b, Quads c) {
  for (int i = 0; i < kQuadLanes; ++i) store(to + i, Quads{a[i], b[i], c[i], 0});
}

/// The Hamming distance between two windows: each a column, and those `step` before and after it.
CSTEREO_INLINE int window_cost(const WindowColumn* a, const WindowColumn* b, int step) {
  Bytes sums = {};
  for (int i = -step; i <= step; i += step) sums += count_bits(load(a + i) ^ load(b + i));
  return lane_sum(sums);
}

/// The lesser of window a's distances from windows b and c.
CSTEREO_INLINE int lesser_window_cost(const WindowColumn* a, const WindowColumn* b,
                                      const WindowColumn* c, int step) {
  return rules::lesser(window_cost(a, b, step), window_cost(a, c, step));
}

#endif

CSTEREO_INLINE Shorts distance(Shorts a, Shorts b) {
  return magnitude(a - b);
}

/// Bytes 0, 2, 4 and so on, such as a pixel of each quad in a row.
CSTEREO_INLINE Shorts every_other(const std::uint8_t* from) {
  return load<Shorts>(from) & 255;
}

/// Calls `visit` with the number of each lane that is set in a comparison's first `count`.
template <typename Visit>
CSTEREO_INLINE void for_each_lane(Bytes mask, int count, const Visit& visit) {
  unsigned bits = lane_bits(mask) & ~0U >> (32 - rules::lesser(count, kLanes));
  for (; bits != 0; bits &= bits - 1) visit(__builtin_ctz(bits));
}

}  // namespace
}  // namespace cpu
}  // namespace cstereo
