#pragma once

#include <bit>
#include <cstdint>

#include "util/counts.h"

namespace profmill {

/// Multiplies counts by a fraction, to the nearest whole number, keeping non-zero ones non-zero.
struct Scale {
  uint64_t numerator = 1;
  Uint128 denominator = 1;

  uint64_t operator()(uint64_t count, bool& saturated) const {
    if (count == 0 || numerator == denominator) return count;
    const Uint128 product = Uint128{count} * numerator + denominator / 2;
    const auto low = static_cast<uint64_t>(denominator);
    const int zeros = low != 0 ? std::countr_zero(low)
                               : 64 + std::countr_zero(static_cast<uint64_t>(denominator >> 64));
    const Uint128 scaled = denominator >> zeros == 1 ? product >> zeros : product / denominator;
    saturated |= scaled > max_count;
    return scaled == 0 ? 1 : saturate(scaled);
  }
};

/// A product of fractions, to 62 bits. It uses only integers, so every machine gets the same, and
/// it is exact where the result is a whole number over a power of two.
class Factor {
 public:
  /// Neither may be 0.
  Factor& times(uint64_t numerator, uint64_t denominator = 1);

  /// Halves it `age / half_life` times, which need not be a whole number.
  Factor& decayed(uint64_t age, uint64_t half_life);

  /// Its denominator is a power of two, which spares a division for each count.
  Scale scale() const;

 private:
  static constexpr int bits = 62;

  /// The value is `mantissa_ / 2^exponent_`.
  uint64_t mantissa_ = 1;
  int64_t exponent_ = 0;
};

}  // namespace profmill
