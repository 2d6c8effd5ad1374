#include "job/run.h"

#include "job/pipeline.h"
#include "job/state/parts.h"
#include "job/state/shards.h"
#include "util/fail.h"
#include "util/threads.h"

namespace profmill {

Outcome run_job(JobSequence& jobs, size_t job, Progress& progress, const Work& work) {
  Outcome outcome;
  try {
    const Plan& plan = jobs.final_plan(job);
    StageClock clock;
    with_threads(plan.job().threads, [&] {
      const StageClock::Timer timer(clock, "total");
      Results results(plan);
      std::optional<JobContext> context;
      try {
        work(context.emplace(plan, jobs.reader_of(job), clock, progress), results);
      } catch (...) {
        results.fail(current_failure());
      }
      outcome = total(plan, std::move(results), context ? &*context : nullptr);
      outcome.threads = worker_count();
    });
    outcome.timings = clock.times();
    jobs.add_planning_time(job, outcome);
  } catch (const UsageError&) {
    throw;
  } catch (...) {
    outcome = failed_outcome(jobs.plan_of(job).job(), current_failure());
  }
  jobs.end(job, outcome);
  return outcome;
}

void make_outputs(const JobContext& context, Results& results) {
  const Job& job = context.job;
  if (job.is_shard()) keep_own_portion(context.plan, results.tasks);
  if (job.batch) return run_batch(context, *job.batch, results);
  if (job.dry_run) return;

  OutputTask& task = results.tasks.front();
  const bool is_join = job.sharding && !job.is_shard();
  std::optional<Sum> sum =
      is_join ? join_parts(context, task, results.warnings) : merge(context, task);
  if (job.is_shard()) return write_part_of_merge(context, task, std::move(sum));
  if (sum) run_pipeline(*std::move(sum), context, task).commit(task.ledger);
}

Outcome run_alone(JobRequest request, Progress& progress, const Work& work) {
  JobSequence sequence({std::move(request)});
  Outcome outcome;
  with_threads(sequence.plan_of(0).job().threads, [&] {
    sequence.plan();
    outcome = run_job(sequence, 0, progress, work);
  });
  return outcome;
}

Outcome run(const Job& job, Progress& progress, const std::stop_token& cancel) {
  return run_alone({.job = job, .cancel = cancel}, progress);
}

Outcome run(const Job& job) {
  Progress unwatched;
  return run(job, unwatched);
}

}  // namespace profmill
