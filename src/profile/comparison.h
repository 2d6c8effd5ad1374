// Fills in a `Comparison` for any kind of profile.
#pragma once

#include <vector>

#include "profmill/comparison.h"
#include "util/counts.h"
#include "util/parallel.h"

namespace profmill {

/// A function on both sides; null where a side lacks it.
template <class Function>
struct Match {
  const Function* old_function = nullptr;
  const Function* new_function = nullptr;
};

/// `pair_counts(old_function, new_function, pair)` adds the counts of a function that both have.
template <class Function, class NameOf, class SamplesOf, class PairCounts>
Comparison compare_matches(const std::vector<Match<Function>>& matches, const NameOf& name_of,
                           const SamplesOf& samples_of, const PairCounts& pair_counts) {
  std::vector<FunctionPair> pairs(matches.size());
  for_each_index(matches.size(), 32, [&](size_t i) {
    const auto [old_function, new_function] = matches[i];
    FunctionPair& pair = pairs[i];
    pair = {.name = name_of(old_function != nullptr ? *old_function : *new_function),
            .in_old = old_function != nullptr,
            .in_new = new_function != nullptr};
    if (pair.in_old) pair.old_samples = samples_of(*old_function);
    if (pair.in_new) pair.new_samples = samples_of(*new_function);
    if (pair.in_old && pair.in_new) pair_counts(*old_function, *new_function, pair);
  });
  return Comparison(std::move(pairs));
}

}  // namespace profmill
