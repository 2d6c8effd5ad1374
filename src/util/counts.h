#pragma once

#include <compare>
#include <cstdint>
#include <limits>

#include "profmill/formats.h"

namespace profmill {

__extension__ using Uint128 = unsigned __int128;

inline constexpr uint64_t max_count = std::numeric_limits<uint64_t>::max();

/// a + b, stopping at `max_count`. Sets `saturated` when it does, and never clears it.
inline uint64_t saturating_add(uint64_t a, uint64_t b, bool& saturated) {
  uint64_t sum = 0;
  if (!__builtin_add_overflow(a, b, &sum)) [[likely]]
    return sum;
  saturated = true;
  return max_count;
}

inline uint64_t saturating_add(uint64_t a, uint64_t b) {
  bool saturated = false;
  return saturating_add(a, b, saturated);
}

inline uint64_t saturating_multiply(uint64_t a, uint64_t b, bool& saturated) {
  uint64_t product = 0;
  if (!__builtin_mul_overflow(a, b, &product)) [[likely]]
    return product;
  saturated = true;
  return max_count;
}

inline uint64_t saturate(Uint128 value) {
  return value > max_count ? max_count : static_cast<uint64_t>(value);
}

/// `some` over `whole`; 0 if that is 0.
template <class Some, class Whole>
double fraction(Some some, Whole whole) {
  return whole == 0 ? 0 : static_cast<double>(some) / static_cast<double>(whole);
}

/// `some` over `whole`; NaN if that is 0.
inline double share_of(Uint128 some, Uint128 whole) {
  return whole == 0 ? std::numeric_limits<double>::quiet_NaN() : fraction(some, whole);
}

/// Compares `some` of `whole` with `share`, exactly.
inline std::strong_ordering compare_share(Uint128 some, Uint128 whole, Percent share) {
  return some * Percent::whole <=> whole * share.billionths;
}

}  // namespace profmill
