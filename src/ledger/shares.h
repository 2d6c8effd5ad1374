#pragma once

#include <cstdint>
#include <vector>

#include "ledger/budget.h"
#include "profmill/job.h"
#include "profmill/ledger.h"
#include "util/counts.h"

namespace profmill {

/// Multiplies counts by a fraction, to the nearest whole number, keeping non-zero ones non-zero.
struct Scale {
  uint64_t numerator = 1;
  Uint128 denominator = 1;

  uint64_t operator()(uint64_t count, bool& saturated) const {
    if (count == 0 || numerator == denominator) return count;
    const Uint128 scaled = (Uint128{count} * numerator + denominator / 2) / denominator;
    saturated |= scaled > max_count;
    return scaled == 0 ? 1 : saturate(scaled);
  }
};

/// For each source, the scale that gives it its share.
///
/// Sources are scaled up where possible, so that no count loses precision: the one that is furthest
/// above its share stays as it is. Sources without a share divide what is left of 100.
std::vector<Scale> scales_for(const std::vector<Share>& shares,
                              const std::vector<SourceRecord>& sources, const Accounts& accounts);

}  // namespace profmill
