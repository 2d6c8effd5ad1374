#pragma once

#include "profmill/job.h"
#include "sample/profile.h"

namespace profmill::sample {

/// Drops the contexts whose total is below the cold threshold, or cuts them to their last frames
/// and adds them up. With both, a sum that is still cold is dropped unless its context is there.
void handle_cold_contexts(Profile& profile, const ColdContexts& options);

}  // namespace profmill::sample
