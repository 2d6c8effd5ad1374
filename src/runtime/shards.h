// One job on several machines. A merge's inputs are cut into runs, which keeps their order; a
// batch's outputs are dealt out whole.
#pragma once

#include <optional>
#include <vector>

#include "profmill/run.h"
#include "runtime/job_context.h"
#include "runtime/plan.h"

namespace profmill {

/// Cuts the plan down to the job's shard, does that work, and writes the part. Returns a ledger for
/// each output that is left in the plan.
std::vector<Ledger> run_shard(const JobContext& context, Plan& plan, Progress& progress);

/// Joins the parts, and takes a merge through its passes and gates. Returns a ledger for each of
/// the plan's outputs; or nothing if the parts cannot give exactly what one machine would, because
/// the order of adding up mattered. Throws Error for a part that is missing or stale.
std::optional<std::vector<Ledger>> join_shards(const JobContext& context, Plan& plan);

}  // namespace profmill
