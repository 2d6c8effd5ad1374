#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "instr/model/profile.h"
#include "profile/count_ranking.h"

namespace profmill::instr {

struct Summary {
  uint64_t records = 0;
  uint64_t counters = 0;
  uint64_t largest_first = 0;
  uint64_t largest = 0;
  uint64_t largest_internal = 0;
  uint64_t total = 0;
  std::vector<CutoffRow> rows;

  /// In the order of an indexed file.
  std::array<uint64_t, 6> fields() const {
    return {records, counters, largest_first, largest, largest_internal, total};
  }
};

/// A summary of some of the records, still without its total and rows.
struct Tally {
  Summary summary;
  std::vector<uint64_t> counts;

  /// Leaves out a pseudo record.
  void add(std::span<const uint64_t> counters);
};

Summary summarize(std::vector<Tally> tallies, std::span<const uint32_t> cutoffs = usual_cutoffs);

enum class Records : uint8_t { plain, context_sensitive, all };

/// Pseudo records are left out.
Summary summarize(const Profile& profile, Records which);

}  // namespace profmill::instr
