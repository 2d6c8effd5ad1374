#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "profmill/run.h"
#include "runtime/job_context.h"
#include "runtime/merge.h"
#include "runtime/plan.h"
#include "runtime/resume_state.h"
#include "runtime/task_graph.h"

namespace profmill {

/// Makes the outputs of a plan on one task graph, leaving out those that are up to date.
class Runner : private Stages {
 public:
  /// `state` is null for a merge.
  Runner(const Merge::Factory& make_merge, const JobContext& context, const Plan& plan,
         ResumeState* state, Progress& progress);

  /// One ledger for each of the plan's outputs, listing its inputs in their order.
  std::vector<Ledger> run() &&;

 private:
  struct Output {
    std::optional<std::string> fingerprint;
    /// It exists only from its first input to its file, so memory follows the outputs in flight.
    std::unique_ptr<Merge> merge;
  };

  struct Task {
    size_t output = 0;
    size_t position = 0;
  };

  bool needs_work(size_t output);
  Schedule schedule();
  PlannedInput& input_of(const Task& task) const {
    return *plan_.outputs[task.output].inputs[task.position];
  }
  Merge& merge_of(size_t task) const { return *outputs_[tasks_[task].output].merge; }

  void fetch(size_t task) override;
  void load(size_t task) override { merge_of(task).load(tasks_[task].position); }
  bool admit(size_t task) override { return merge_of(task).admit(tasks_[task].position); }
  void fold(size_t task, size_t shard) override;
  void release(size_t task) override;
  void finish(size_t output) override;

  const Merge::Factory& make_merge_;
  const JobContext& context_;
  const Plan& plan_;
  ResumeState* state_;
  Progress& progress_;
  std::string options_fingerprint_;
  /// More than there are threads, so that one shard that falls behind does not idle a thread.
  size_t shards_;
  std::vector<Ledger> ledgers_;
  std::vector<Output> outputs_;
  std::vector<Task> tasks_;
};

/// Runs a Runner, for a batch within its resume state.
std::vector<Ledger> make_outputs(const Merge::Factory& make_merge, const JobContext& context,
                                 Plan& plan, Progress& progress);

/// A stored ledger with its inputs spelled as in this plan: they may have moved since, or have been
/// read on another machine.
Ledger with_paths_of(const PlannedOutput& output, Ledger stored);

}  // namespace profmill
