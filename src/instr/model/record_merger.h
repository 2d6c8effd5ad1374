#pragma once

#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include "instr/model/profile.h"

namespace profmill::instr {

/// Adds records to functions by LLVM's rules, except that the weight reaches every value count.
class RecordMerger {
 public:
  /// Returns false if the record's counters do not fit those that are there, and are left out.
  bool add(Function& function, const RecordView& record, const Measure& measure, uint64_t weight);

  /// Adds all records of `from`, which has the same name, with its incidents and contributions.
  void add(Function& function, const Function& from);

 private:
  Record copy_of(const RecordView& record, uint64_t weight, Incidents& incidents);
  void merge_values(Record& into, const RecordView& from, uint64_t weight, Incidents& incidents);
  void add_site(std::span<const ValueCount> ours, std::span<const ValueCount> theirs,
                uint64_t weight, Incidents& incidents);
  /// Sorts and cuts the values from `start` on, and makes them a site.
  void end_site(size_t start, Incidents& incidents);

  std::vector<uint32_t> site_sizes_;
  std::vector<ValueCount> values_;
  std::vector<ValueCount> ours_;
  std::vector<ValueCount> theirs_;
};

/// Merges the functions that have the same name, earliest input first. Leaves them hottest first.
void join_repeats(Profile& profile);

/// Calls `add` for the items, whose hashes must not fall. Meanwhile the function has no record with
/// a higher hash than the item's, so a new one is appended, and need not move all that follow it.
template <class Items, class HashOf, class Add>
void add_by_rising_hash(Function& function, const Items& items, const HashOf& hash_of,
                        const Add& add) {
  auto old = std::exchange(function.records, {});
  auto next = old.begin();
  for (const auto& item : items) {
    while (next != old.end() && next->hash <= hash_of(item))
      function.records.push_back(std::move(*next++));
    add(item);
  }
  std::move(next, old.end(), std::back_inserter(function.records));
}

}  // namespace profmill::instr
