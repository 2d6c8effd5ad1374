#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "sample/model/profile.h"
#include "sample/model/tree_merger.h"

namespace profmill::sample {

/// Depends on the order in which names were interned, so it must not show in a result.
size_t key_hash(NameId name, std::span<const Frame> callers);

/// Functions by name and callers. Adding one that is there already merges the two, and where they
/// conflict the earlier one wins.
class FunctionSet {
 public:
  FunctionSet(const NameTable& names, MergeRule rule) : merger_(names, rule) {}

  void add(Function function);

  /// Adds `from[i]` for each of the `indexes`, faster than one by one.
  void add_all(std::span<Function> from, std::span<const size_t> indexes);

  void expect_checksums(bool any) { merger_.expect_checksums(any); }

  /// Null if there is none. Valid until the next `add`.
  Function* find(NameId name, std::span<const Frame> callers);
  Function* find(const Function& function) { return find(function.name(), function.callers); }

  std::span<Function> functions();

  /// The functions, in the order in which they first came.
  std::vector<Function> take() &&;

 private:
  struct Slot {
    NameId name = NameId::empty;
    /// One more than the function's index; 0 if the slot is free.
    uint32_t place = 0;
  };

  size_t home_of(NameId name, std::span<const Frame> callers) const;
  Slot& slot_of(NameId name, std::span<const Frame> callers);

  void add_to(Function& known, Function function);
  bool can_wait(const Function& known, const Function& function) const;
  void add_waiting(uint32_t place);

  TreeMerger merger_;
  /// Adding a small function to a huge one costs as much as the huge one. So small ones wait, by
  /// the huge one's place, and are added to each other first: each sum is under half the size of
  /// the one before it.
  std::map<uint32_t, std::vector<Function>> waiting_;
  std::vector<Function> functions_;
  /// Open addressing, at most half full.
  std::vector<Slot> slots_ = std::vector<Slot>(16);
};

/// Merges the functions that have the same name and callers, earliest input first.
void add_up_repeats(Profile& profile, MergeRule rule);

/// The same for sources that were kept apart. Leaves the functions hottest first.
void join_repeats(Profile& profile);

}  // namespace profmill::sample
