#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "profile/count_ranking.h"
#include "sample/model/profile.h"

namespace profmill::sample {

/// Figures over the counts of all lines, inlined ones and zeros included.
struct Summary {
  uint64_t total = 0;
  uint64_t largest_count = 0;
  uint64_t largest_head = 0;
  uint64_t lines = 0;
  uint64_t functions = 0;
  std::vector<CutoffRow> rows;

  /// What precedes the rows, in the order of LLVM's and GCC's files.
  std::array<uint64_t, 6> fields() const {
    return {total, largest_count, largest_head, lines, functions, rows.size()};
  }
  uint64_t hot_threshold() const { return threshold_at(rows, hot_cutoff); }
  uint64_t cold_threshold() const { return threshold_at(rows, cold_cutoff); }
};

/// All contexts that end in one function count as that function.
Summary summarize(const Profile& profile);

/// The one that the profile was read with, if its counts are unchanged; else a new one, in which
/// each line weighs as one instruction.
WorkingSet working_set_of(const Profile& profile);

/// The functions with their contexts merged away.
Profile without_contexts(Profile profile);

}  // namespace profmill::sample
