#pragma once

#include <cstddef>
#include <span>

#include "job/plan/earlier_outputs.h"
#include "job/plan/plan.h"

namespace profmill {

/// Fills in the `inputs`, `input_folders` and `waits_for` of `plans[job]` by walking its folders.
/// The named paths of all plans must be resolved, and the earlier jobs planned. `promised` are the
/// files that those will write before this job runs.
///
/// A job never reads its own results, nor those of a later job: they would be yesterday's. It reads
/// an earlier job's output, unless it also reads what that output was made from.
void walk_inputs(std::span<Plan> plans, size_t job, std::span<const PlannedPath> promised,
                 EarlierOutputs& earlier_outputs, io::PlaceFinder& places);

}  // namespace profmill
