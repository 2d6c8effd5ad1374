// How two profiles differ. docs/commands.md explains the figures.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profmill/ledger.h"

namespace profmill {

/// What to compare, and which functions to compare one by one as well.
struct DiffOptions {
  /// First gives the old profile the new one's spellings.
  bool match_renamed = false;
  /// Compares the context-sensitive records of IR instrumentation in place of the others.
  bool context_sensitive = false;
  /// Lists the functions whose name contains one of these; with `demangle`, whose readable name
  /// does.
  std::vector<std::string> functions;
  bool demangle = false;
  /// Lists those that have a count of at least this in the new profile.
  std::optional<uint64_t> value_cutoff;
  /// Lists those of a sample profile whose similarity is below this many millionths.
  uint64_t similarity_cutoff = 0;

  bool lists(std::string_view name, uint64_t largest_count) const;
};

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
  WideCount old_samples = 0;
  WideCount new_samples = 0;
  /// From 0 to 1: how alike the samples are spread, over functions and within them. Scaling a
  /// profile does not change it.
  double similarity = 0;
  /// From 0 to 1: the sum of the smaller of each pair of counts, over the sum of the larger.
  double overlap = 0;
  /// From 0 to 1: the sum, over functions, of the smaller of the two shares. Unlike `similarity`,
  /// it falls far when other functions have become the hot ones.
  double function_overlap = 0;
};

/// The figures of `llvm-profdata overlap` for the counters, or for one kind of value.
struct CountOverlap {
  WideCount old_sum = 0;
  WideCount new_sum = 0;
  /// From 0 to 1: the sum, over pairs of counts, of the smaller of their shares.
  double overlap = 0;
  /// How much of `new_sum` is in records that have another hash or shape, and in those whose name
  /// is new.
  WideCount mismatched = 0;
  WideCount only_new = 0;
};

/// The counters, and then call targets, memory sizes and vtables.
using CountOverlaps = std::array<CountOverlap, 4>;

struct RecordOverlap {
  std::string name;
  uint64_t hash = 0;
  size_t counters = 0;
  CountOverlaps counts;
};

struct EdgeOverlap {
  CountOverlaps counts;
  /// The records of the new profile, by what they found in the old one.
  uint64_t paired = 0;
  uint64_t mismatched = 0;
  uint64_t only_new = 0;
  /// The pairs that were asked for, each compared by itself.
  std::vector<RecordOverlap> listed;

  double figure() const { return counts[0].overlap; }
};

struct Difference {
  Comparison comparison;
  /// For instrumentation profiles. The comparison's `similarity` is then the edge overlap too.
  std::optional<EdgeOverlap> edges;
  std::optional<Renamed> renamed;
  std::string old_path;
  std::string new_path;
  DiffOptions options;
  Warnings warnings;
  /// What the comparison's `functions` are: for GCC's counters, "object file".
  std::string unit = "function";
};

}  // namespace profmill
