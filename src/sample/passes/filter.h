#pragma once

#include "profile/name_filter.h"
#include "sample/profile.h"

namespace profmill::sample {

/// Drops the functions that `filter` does not keep. A context is matched as `main:3 @ f`.
void filter_functions(Profile& profile, const NameFilter& filter);

/// Removes every other trace of the names that `filter` excludes: contexts that pass through them,
/// calls to them, and inlined copies, by which the totals above are lowered.
void remove_traces(Profile& profile, const NameFilter& filter);

}  // namespace profmill::sample
