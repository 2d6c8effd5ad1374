#pragma once

#include <functional>
#include <string>

#include "profmill/run.h"
#include "runtime/job_context.h"
#include "runtime/output_task.h"

namespace profmill {

/// Finishes the tasks of the results, which start as one for each output of the plan.
using Work = std::function<void(const JobContext&, Results&)>;

/// The work of a merge or a batch, or of one of its shards or its join.
void make_outputs(const JobContext& context, Results& results);

/// Does the work and totals it. If it throws, the job fails, along with each unfinished task.
/// Throws UsageError before any work is done, if an option does not fit the inputs.
Outcome run_plan(const Plan& plan, io::InputReader& reader, Progress& progress, const Work& work);

/// The outcome of a job that failed before it had a plan.
Outcome failed_outcome(const Job& job, std::string reason);

}  // namespace profmill
