#pragma once

#include <cstdint>
#include <vector>

#include "profile/count_ranking.h"
#include "sample/profile.h"

namespace profmill::sample {

/// Figures over the counts of all lines, inlined ones and zeros included.
struct Summary {
  uint64_t total = 0;
  uint64_t largest_count = 0;
  uint64_t largest_head = 0;
  uint64_t lines = 0;
  uint64_t functions = 0;
  std::vector<CutoffRow> rows;
};

/// All contexts that end in one function count as that function.
Summary summarize(const Profile& profile);

/// The counts that the summary is made of.
CountRanking rank_line_counts(const Profile& profile);

/// The functions with their contexts merged away.
Profile without_contexts(Profile profile);

}  // namespace profmill::sample
