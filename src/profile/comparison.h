// How two profiles differ, by the measures of `llvm-profdata overlap --sample`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "util/counts.h"
#include "util/parallel.h"

namespace profmill {

/// One function on both sides. Its samples here are the sum of its counts, not a stored total.
struct FunctionPair {
  std::string name;
  bool in_old = false;
  bool in_new = false;
  uint64_t old_samples = 0;
  uint64_t new_samples = 0;
  /// Over its pairs of counts: the sum of the smaller of each, and of the differences between
  /// their shares of the function.
  uint64_t common_samples = 0;
  double distance = 0;
  uint64_t largest_new_count = 0;
  /// From 0 to 1, and set by `Comparison`: how alike its counts are spread, and its two shares.
  double similarity = 0;

  /// Call once both sums are set. A count that one side lacks is 0 there.
  void add_counts(uint64_t old_count, uint64_t new_count);
};

struct Comparison {
  explicit Comparison(std::vector<FunctionPair> pairs);

  std::vector<FunctionPair> functions;
  Uint128 old_samples = 0;
  Uint128 new_samples = 0;
  /// From 0 to 1: how alike the samples are spread, over functions and within them. Scaling a
  /// profile does not change it.
  double similarity = 0;
  /// From 0 to 1: the sum of the smaller of each pair of counts, over the sum of the larger.
  double overlap = 0;
  /// From 0 to 1: the sum, over functions, of the smaller of the two shares. Unlike `similarity`,
  /// it falls far when other functions have become the hot ones.
  double function_overlap = 0;
};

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
