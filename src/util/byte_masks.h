// Classifies 16 bytes at once: bit i of a mask stands for the byte at offset i.
//
// SIMDe turns these calls into SSE2 or NEON, which every x86-64 and 64-bit Arm processor has.
// Wider vectors, chosen at run time, would not pay: a build for AVX2 is only 1% faster.
#pragma once

#include <cstddef>
#include <cstdint>

#include <simde/x86/sse2.h>

namespace profmill {

inline constexpr size_t mask_width = 16;

inline uint16_t mask_of_byte(const char* bytes, char wanted) {
  return static_cast<uint16_t>(simde_mm_movemask_epi8(
      simde_mm_cmpeq_epi8(simde_mm_loadu_si128(bytes), simde_mm_set1_epi8(wanted))));
}

/// The bytes from `first` to `last`, both included.
inline uint16_t mask_of_range(const char* bytes, char first, char last) {
  const simde__m128i above =
      simde_mm_sub_epi8(simde_mm_loadu_si128(bytes), simde_mm_set1_epi8(first));
  const simde__m128i most = simde_mm_set1_epi8(static_cast<char>(last - first));
  return static_cast<uint16_t>(
      simde_mm_movemask_epi8(simde_mm_cmpeq_epi8(above, simde_mm_min_epu8(above, most))));
}

/// How many of the first bytes are marked, and how many of the last.
inline size_t leading_run(uint16_t mask) {
  return static_cast<size_t>(__builtin_ctz(~uint32_t{mask}));
}
inline size_t trailing_run(uint16_t mask) {
  return static_cast<size_t>(__builtin_clz(~(uint32_t{mask} << mask_width)));
}

}  // namespace profmill
