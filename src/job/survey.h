// `--screen` and `--normalize` compare an input with its peers: the other inputs of its output and
// source. What has been added to a sum cannot be taken out again, so such a job first reads all
// inputs without adding them up.
#pragma once

#include <span>
#include <string>

#include "job/output_task.h"

namespace profmill {

struct JobContext;

inline bool needs_survey(const Job& job) {
  return job.merging.screen || job.merging.normalize;
}

/// Fills in the notes of the unfinished tasks, if the job needs that: which inputs are bad, and
/// what totals the others are to have.
void survey(const JobContext& context, std::span<OutputTask> tasks);

/// The same for a shard of a merge. Its inputs have peers in other shards, so it reads those too.
/// Returns a digest of all that it read; empty if the job needs no survey.
std::string survey_for_shard(const JobContext& context, OutputTask& task);

/// What `survey_for_shard` would return now.
std::string digest_of_peers(const JobContext& context);

}  // namespace profmill
