#pragma once

#include "profile/name_filter.h"
#include "sample/profile.h"

namespace profmill::sample {

/// Drops the functions that `filter` does not keep. A context is matched as `main:3 @ f`.
void filter_functions(Profile& profile, const NameFilter& filter);

}  // namespace profmill::sample
