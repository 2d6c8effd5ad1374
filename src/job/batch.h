#pragma once

#include "job/context.h"
#include "job/output_task.h"

namespace profmill {

/// Makes the outputs that are not up to date, and records them. A shard then writes its part. The
/// join takes the outputs from the parts; it, or a run without shards, also clears away what
/// earlier runs have left. A dry run only finds out what would be done.
void run_batch(const JobContext& context, const Batch& batch, Results& results);

}  // namespace profmill
