#pragma once

#include <string>

#include "profmill/ledger.h"

namespace profmill::report {

/// One line on what was read and kept and, if there were passes or several sources, a short table
/// of what each source retained.
std::string retention_summary(const Outcome& outcome);

/// The answer to `--explain`.
std::string explanations(const Ledger& ledger);

/// What a dry run found: each output with its inputs, and the files that are left out.
std::string plan_listing(const Outcome& outcome);

std::string timings_table(const Outcome& outcome);

}  // namespace profmill::report
