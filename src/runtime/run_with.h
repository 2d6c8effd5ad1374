#pragma once

#include "profmill/run.h"
#include "runtime/merge.h"

namespace profmill {

/// `run`, with any kind of merge.
Outcome run_with(const Merge::Factory& make_merge, const Job& job, Progress& progress);

}  // namespace profmill
