#pragma once

#include <string>

#include "job/context.h"
#include "job/output_task.h"

namespace profmill {

/// Adds up the ledgers of a job's outputs, and judges the job as a whole. `context` is null if the
/// job failed before it had one.
Outcome total(const Plan& plan, Results results, const JobContext* context);

/// The outcome of a job that failed before it had a plan.
Outcome failed_outcome(const Job& job, std::string reason);

}  // namespace profmill
