#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "io/input_reader.h"
#include "job/plan/plan.h"
#include "job/plan/planning.h"
#include "profmill/run.h"

namespace profmill {

/// One job, or those of a job file: all are planned and checked together, and then run in order.
class JobSequence {
 public:
  /// Throws UsageError if a selected job's options are wrong, or the paths that they name clash.
  explicit JobSequence(std::vector<JobRequest> requests);

  /// Walks the input folders, and lists the archives unless they can be streamed. Throws UsageError
  /// if the jobs would harm an input or each other's outputs. Any other failure waits for its job's
  /// turn.
  void plan();

  const Plan& plan_of(size_t job) const { return plans_[job]; }

  // `run_job` calls these, in this order.

  /// Throws UsageError as `plan` does, or the job's failure.
  const Plan& final_plan(size_t job);
  io::InputReader& reader_of(size_t job) const { return *plannings_[job].reader; }
  /// Whether the plan still has archives in place of their members. If so, `expand_archives` must
  /// follow. It lists those that have not been streamed, or else all.
  bool awaits_archives(size_t job) const { return !plannings_[job].unexpanded.empty(); }
  void expand_archives(size_t job, bool lists_all);
  void add_planning_time(size_t job, Outcome& outcome) const;
  void end(size_t job, const Outcome& outcome);

 private:
  struct Planning {
    std::unique_ptr<io::InputReader> reader;
    /// If archives are to be streamed, the inputs as they were before any was chosen.
    std::vector<PlannedInput> unexpanded;
    /// The plan rests on files that earlier jobs will write, or on pipes that cannot be opened yet,
    /// so it is made again when its turn comes.
    bool is_provisional = false;
    /// The files that it will have written by the time that later jobs run.
    std::vector<PlannedPath> promises;
    double elapsed_seconds = 0;
    double processor_seconds = 0;
    double processor_start = 0;
  };

  bool concerns_selected_jobs(const Plan& plan) const;
  void plan_job(size_t job, bool is_its_turn);
  void try_to_plan(size_t job, bool is_its_turn);
  void note_neighbours(Plan& plan) const;

  std::vector<Plan> plans_;
  std::vector<Planning> plannings_;
  EarlierOutputs earlier_outputs_;
};

}  // namespace profmill
