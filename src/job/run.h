// The top of the runtime. Start reading at `run_job`, and go on in job/pipeline.cc.
#pragma once

#include <functional>
#include <string>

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

/// Makes the outputs that are not up to date, and records them. A shard then writes its part. The
/// join takes the outputs from the parts; it, or a run without shards, also clears away what
/// earlier runs have left. An archive of outputs is still to be committed. A dry run only finds out
/// what would be done.
void run_batch(const JobContext& context, const Batch& batch, Results& results);

/// Adds up the ledgers of a job's outputs, and judges the job as a whole. `context` is null if the
/// job failed before it had one.
Outcome total(const Plan& plan, Results results, const JobContext* context);

/// The outcome of a job that failed before it had a plan.
Outcome failed_outcome(const JobRequest& request, std::string reason);

/// For a job that ends now.
RunRecord record_of_run(const JobRequest& request, double seconds);

}  // namespace profmill
