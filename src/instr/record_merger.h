#pragma once

#include <cstdint>
#include <vector>

#include "instr/profile.h"

namespace profmill::instr {

/// Adds records to functions by LLVM's rules, except that the weight reaches every value count.
class RecordMerger {
 public:
  /// Returns false if the record's counters do not fit those that are there, and are left out.
  bool add(Function& function, const RecordView& record, const Measure& measure, uint64_t weight);

  /// Values that were lost because a site can hold only the 255 hottest.
  uint64_t values_cut() const { return values_cut_; }

 private:
  Record copy_of(const RecordView& record, uint64_t weight, Incidents& incidents);
  void merge_values(Record& into, const RecordView& from, uint64_t weight, Incidents& incidents);
  void add_site(std::span<const ValueCount> ours, std::span<const ValueCount> theirs,
                uint64_t weight, Incidents& incidents);
  /// Sorts and cuts the values from `start` on, and makes them a site.
  void end_site(size_t start);

  std::vector<uint32_t> site_sizes_;
  std::vector<ValueCount> values_;
  std::vector<ValueCount> ours_;
  std::vector<ValueCount> theirs_;
  uint64_t values_cut_ = 0;
};

/// Merges the functions that have the same name, or name and source, earliest input first.
void join_repeats(Profile& profile, bool sources_apart);

/// The same across sources. Leaves the functions hottest first.
void join_sources(Profile& profile);

}  // namespace profmill::instr
