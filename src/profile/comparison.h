// How two profiles differ, by the measures of `llvm-profdata overlap --sample`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "util/counts.h"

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

  /// Call once both sums are set. A count that one side lacks is 0 there.
  void add_counts(uint64_t old_count, uint64_t new_count);
};

struct Comparison {
  explicit Comparison(std::vector<FunctionPair> pairs);

  std::vector<FunctionPair> functions;
  uint64_t old_samples = 0;
  uint64_t new_samples = 0;
  /// From 0 to 1: how alike the samples are spread, over functions and within them. Scaling a
  /// profile does not change it.
  double similarity = 0;
  /// From 0 to 1: the sum of the smaller of each pair of counts, over the sum of the larger.
  double overlap = 0;
};

}  // namespace profmill
