#include "profile/comparison.h"

#include <algorithm>
#include <cmath>

namespace profmill {

void FunctionPair::add_counts(uint64_t old_count, uint64_t new_count) {
  common_samples = saturating_add(common_samples, std::min(old_count, new_count));
  distance += std::abs(fraction(old_count, old_samples) - fraction(new_count, new_samples));
}

Comparison::Comparison(std::vector<FunctionPair> pairs) : functions(std::move(pairs)) {
  constexpr double rounding = 0.000005;
  Uint128 old_sum = 0;
  Uint128 new_sum = 0;
  Uint128 common = 0;
  for (const FunctionPair& function : functions) {
    old_sum += function.old_samples;
    new_sum += function.new_samples;
    common += function.common_samples;
  }
  old_samples = saturate(old_sum);
  new_samples = saturate(new_sum);
  if (old_sum == 0 || new_sum == 0) return;
  overlap = fraction(common, old_sum + new_sum - common);

  for (const FunctionPair& function : functions) {
    const double inner = 1 - function.distance / 2;
    if (!function.in_old || !function.in_new || inner < rounding) continue;
    const double old_share = fraction(function.old_samples, old_sum);
    const double new_share = fraction(function.new_samples, new_sum);
    similarity += inner * (1 - std::abs(old_share - new_share)) * (old_share + new_share) / 2;
  }
  if (similarity > 1 - rounding) similarity = 1;
}

}  // namespace profmill
