// The top of the runtime. Start reading at `run_job`, and go on in job/pipeline.cc.
#pragma once

#include <functional>

#include "job/context.h"
#include "job/output_task.h"
#include "job/sequence.h"

namespace profmill {

/// Finishes the tasks of the results.
using Work = std::function<void(const JobContext&, Results&)>;

/// The work of a merge or a batch, or of one of its shards or its join.
void make_outputs(const JobContext& context, Results& results);

/// Call for the jobs of a planned sequence, in order. Throws only UsageError, and then writes
/// nothing.
Outcome run_job(JobSequence& jobs, size_t job, Progress& progress, const Work& work = make_outputs);

/// Plans and runs a job that is not one of several.
Outcome run_alone(JobRequest request, Progress& progress, const Work& work = make_outputs);

}  // namespace profmill
