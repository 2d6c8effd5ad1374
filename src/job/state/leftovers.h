#pragma once

#include <span>
#include <vector>

#include "job/output_task.h"
#include "job/state/batch_state.h"

namespace profmill {

/// Deals with the files that earlier runs of a batch wrote and this run has not. `current` has the
/// result of each of the tasks whose file is in place.
///
/// A file whose output now has another name, as `a.txt` after `a.afdo` was written, is removed. A
/// file that no output of this job stands for is stale: it is listed, or removed by `--prune`.
/// Returns the results of the files that stay. A dry run only lists what it would do.
std::vector<StoredResult> clear_leftovers(const Plan& plan, const Batch& batch,
                                          const BatchState& state,
                                          std::span<const StoredResult> current, Results& results);

}  // namespace profmill
