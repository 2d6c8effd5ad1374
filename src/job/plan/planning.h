// The steps that make and check the plans of a job file. job/sequence.cc calls them.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <string>

#include "job/plan/plan.h"

namespace profmill {

/// Tells the outputs of earlier runs from the files among which they lie. There are two proofs: a
/// batch's state lists its outputs, and an output that is written among inputs carries a mark.
class EarlierOutputs {
 public:
  /// Whether an earlier run of the plan's job wrote the file at `place`.
  bool contains(const Plan& plan, const io::Place& place);

 private:
  /// The real paths that a batch's state lists, by output folder. Each is read on first use.
  std::map<std::string, std::set<std::string>> listed_;
};

/// Fills in the `inputs`, `input_folders` and `waits_for` of `plans[job]` by walking its folders.
/// The named paths of all plans must be resolved, and the earlier jobs planned. `promised` are the
/// files that those will write before this job runs.
///
/// A job never reads its own results, nor those of a later job: they would be yesterday's. It reads
/// an earlier job's output, unless it also reads what that output was made from.
void walk_inputs(std::span<Plan> plans, size_t job, std::span<const PlannedPath> promised,
                 EarlierOutputs& earlier_outputs, io::PlaceFinder& places);

/// Throws UsageError if a selected job would write over a file that one of them reads, two would
/// write the same file, or a second run would find the outputs of the first among its inputs. Plans
/// whose folders have not been walked yet are checked by the paths that they name.
void refuse_clashes(std::span<const Plan> plans, EarlierOutputs& earlier_outputs);

/// Throws UsageError if a report would replace a file of the kind that the job reads, wherever that
/// lies. So a file that a walk leaves out as an old report is never one of its inputs.
void refuse_reports_over_profiles(const Plan& plan);

}  // namespace profmill
