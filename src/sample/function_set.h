#pragma once

#include <cstddef>
#include <unordered_map>
#include <vector>

#include "sample/profile.h"
#include "sample/tree_merger.h"

namespace profmill::sample {

/// Depends on the order in which names were interned, so it must not show in a result.
size_t key_hash(NameId name, std::span<const Frame> callers);

/// Functions by name and callers. Adding one that is there already merges the two, and where they
/// conflict the earlier one wins.
class FunctionSet {
 public:
  FunctionSet(const NameTable& names, MergeRule rule) : merger_(names, rule) {}

  void add(Function function);

  /// Null if there is none. Valid until the next `add`.
  Function* find(NameId name, std::span<const Frame> callers);
  Function* find(const Function& function) { return find(function.name(), function.callers); }

  std::span<Function> functions() { return functions_; }

  /// The functions, in the order in which they first came.
  std::vector<Function> take() &&;

 private:
  TreeMerger merger_;
  std::vector<Function> functions_;
  std::unordered_multimap<size_t, size_t> index_by_hash_;
};

/// Merges the functions that have the same name and callers, earliest input first.
void combine_repeats(Profile& profile, MergeRule rule);

/// The same for sources that were kept apart. Leaves the functions hottest first.
void join_sources(Profile& profile);

}  // namespace profmill::sample
