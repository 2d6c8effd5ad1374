#pragma once

#include <cstdint>
#include <vector>

#include "ledger/budget.h"
#include "ledger/scale.h"
#include "profmill/job.h"
#include "profmill/ledger.h"
#include "util/counts.h"

namespace profmill {

/// For each source, the scale that gives it its share.
///
/// Sources are scaled up where possible, so that no count loses precision: the one that is furthest
/// above its share stays as it is. Sources without a share divide what is left of 100.
std::vector<Scale> scales_for(const std::vector<Share>& shares,
                              const std::vector<SourceRecord>& sources, const Accounts& accounts);

}  // namespace profmill
