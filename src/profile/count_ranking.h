#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "util/counts.h"

namespace profmill {

/// All of a profile's counts, in any order and in any number of lists. Zeros need not be listed.
using CountLists = std::vector<std::vector<uint64_t>>;

/// Answers "walking from the largest count down, where does the sum reach X?" without sorting all
/// counts: they are put in buckets by size, and only the buckets that hold an answer are sorted.
class CountRanking {
 public:
  explicit CountRanking(CountLists counts);

  Uint128 total() const { return total_; }

  /// A group of equal counts, and all that is larger.
  struct Group {
    uint64_t count = 0;
    uint64_t size = 0;
    uint64_t larger_counts = 0;
    Uint128 larger_sum = 0;
  };

  /// For each goal, the group at which the running sum reaches it. Zeros for a goal of 0 or one
  /// above the total.
  std::vector<Group> groups_reaching(std::span<const Uint128> goals) const;

 private:
  struct Bucket {
    uint64_t counts = 0;
    Uint128 sum = 0;
  };

  CountLists counts_;
  /// By rising size of count.
  std::vector<Bucket> buckets_;
  Uint128 total_ = 0;
};

/// A row of the summary from which compilers take their hot and cold thresholds: the `counts`
/// largest counts, down to `minimum`, make up `cutoff` millionths of the total.
struct CutoffRow {
  uint32_t cutoff = 0;
  uint64_t minimum = 0;
  uint64_t counts = 0;
};

/// The sixteen that LLVM and GCC expect.
inline constexpr std::array<uint32_t, 16> usual_cutoffs = {
    10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
    800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999};

std::vector<CutoffRow> cutoff_rows(const CountRanking& ranking,
                                   std::span<const uint32_t> cutoffs = usual_cutoffs);

inline constexpr uint32_t hot_cutoff = 990000;
inline constexpr uint32_t cold_cutoff = 999999;

uint64_t threshold_at(const std::vector<CutoffRow>& rows, uint32_t cutoff);

}  // namespace profmill
