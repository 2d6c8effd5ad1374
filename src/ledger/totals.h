#pragma once

#include <vector>

#include "profmill/ledger.h"

namespace profmill {

/// Adds the figures of a batch's outputs to `totals`. Steps and sources are matched by name.
void add_up(const std::vector<Ledger>& outputs, Ledger& totals);

}  // namespace profmill
