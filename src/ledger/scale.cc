#include "ledger/scale.h"

#include <algorithm>
#include <array>

namespace profmill {
namespace {

/// Rounded down, by Newton's method. The square must not be 0, nor above 2^126.
uint64_t square_root(Uint128 square) {
  for (Uint128 root = Uint128{1} << 63;;) {
    const Uint128 closer = (root + square / root) / 2;
    if (closer >= root) return static_cast<uint64_t>(root);
    root = closer;
  }
}

}  // namespace

/// Rounds up, so that a count which should land on a half is not a hair short of it.
Factor& Factor::times(uint64_t numerator, uint64_t denominator) {
  Uint128 value = Uint128{mantissa_} * numerator;
  for (; value >> 126 == 0; ++exponent_) value *= 2;
  value = (value + denominator - 1) / denominator;
  for (; value > Uint128{1} << bits; --exponent_) value = (value + 1) / 2;
  mantissa_ = static_cast<uint64_t>(value);
  return *this;
}

/// In binary, 5/8 of a half-life is 1/2 + 1/8. So the factor is the square root of a half, times
/// the eighth root.
Factor& Factor::decayed(uint64_t age, uint64_t half_life) {
  constexpr uint64_t one = uint64_t{1} << bits;
  static const auto roots_of_a_half = [] {
    std::array<uint64_t, 48> roots{};
    uint64_t last = one / 2;
    for (uint64_t& root : roots) root = last = square_root(Uint128{last} * one);
    return roots;
  }();
  exponent_ += static_cast<int64_t>(age / half_life);
  Uint128 rest = age % half_life;
  uint64_t product = one;
  for (const uint64_t root : roots_of_a_half) {
    rest *= 2;
    if (rest < half_life) continue;
    rest -= half_life;
    product = static_cast<uint64_t>(Uint128{product} * root / one);
  }
  return times(product, one);
}

Scale Factor::scale() const {
  if (exponent_ < 0) return {saturate(Uint128{mantissa_} << std::min<int64_t>(-exponent_, 64)), 1};
  return exponent_ > 126 ? Scale{0, 1} : Scale{mantissa_, Uint128{1} << exponent_};
}

}  // namespace profmill
