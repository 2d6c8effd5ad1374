#include "profile/comparison.h"

#include <algorithm>
#include <cmath>

#include "names/demangle.h"

namespace profmill {

void FunctionPair::add_counts(uint64_t old_count, uint64_t new_count) {
  common_samples = saturating_add(common_samples, std::min(old_count, new_count));
  largest_new_count = std::max(largest_new_count, new_count);
  distance += std::abs(fraction(old_count, old_samples) - fraction(new_count, new_samples));
}

Comparison::Comparison(std::vector<FunctionPair> pairs) : functions(std::move(pairs)) {
  constexpr double rounding = 0.000005;
  Uint128 common = 0;
  for (const FunctionPair& function : functions) {
    old_samples += function.old_samples;
    new_samples += function.new_samples;
    common += function.common_samples;
  }
  if (old_samples == 0 || new_samples == 0) return;
  overlap = fraction(common, old_samples + new_samples - common);

  for (FunctionPair& function : functions) {
    const double old_share = fraction(function.old_samples, old_samples);
    const double new_share = fraction(function.new_samples, new_samples);
    function_overlap += std::min(old_share, new_share);
    const double inner = 1 - function.distance / 2;
    if (!function.in_old || !function.in_new || inner < rounding) continue;
    function.similarity = inner * (1 - std::abs(old_share - new_share));
    similarity += function.similarity * (old_share + new_share) / 2;
  }
  for (double* figure : {&similarity, &function_overlap}) {
    if (*figure > 1 - rounding) *figure = 1;
  }
}

bool DiffOptions::lists(std::string_view name, uint64_t largest_count) const {
  if (value_cutoff && largest_count >= *value_cutoff) return true;
  if (functions.empty()) return false;
  const std::string spelling = demangle ? demangle_context(name) : std::string(name);
  return std::ranges::any_of(functions, [&](const std::string& text) {
    return !text.empty() && spelling.find(text) != std::string::npos;
  });
}

}  // namespace profmill
