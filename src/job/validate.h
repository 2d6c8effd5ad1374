#pragma once

#include "profmill/job.h"

namespace profmill {

/// Throws UsageError if the job has an option that means nothing for this kind of profile. `check`
/// calls it if the job states the kind; otherwise the inputs must be read first.
void check_applies(const Job& job, ProfileKind kind);

}  // namespace profmill
