#include "job/run.h"

#include "job/pipeline.h"
#include "job/state/parts.h"
#include "job/state/shards.h"
#include "job/streamed_merge.h"
#include "job/survey.h"
#include "util/fail.h"
#include "util/threads.h"

namespace profmill {
namespace {

/// Completes a plan whose archives are not listed yet. Returns their sum, if they could be merged
/// as they came.
std::optional<StreamedMerge> stream_archives(JobSequence& jobs, size_t job,
                                             const JobContext& context) {
  if (!jobs.awaits_archives(job)) return std::nullopt;
  if (std::optional<StreamedMerge> streamed = StreamedMerge::run(context)) {
    const StageClock::Timer timer(context.clock, "list");
    jobs.expand_archives(job, /*lists_all=*/false);
    if (streamed->match(context.plan)) return streamed;
  }
  const StageClock::Timer timer(context.clock, "list again");
  jobs.expand_archives(job, /*lists_all=*/true);
  return std::nullopt;
}

void write_merge(std::optional<Sum> sum, const JobContext& context, OutputTask& task) {
  if (sum) run_pipeline(*std::move(sum), context, task).commit(task.ledger);
}

}  // namespace

Outcome run_job(JobSequence& jobs, size_t job, Progress& progress, const Work& work) {
  Outcome outcome;
  try {
    const Plan& plan = jobs.final_plan(job);
    StageClock clock;
    with_threads(plan.job().threads, [&] {
      const StageClock::Timer timer(clock, "total");
      std::optional<JobContext> context;
      std::optional<Results> results;
      try {
        context.emplace(plan, jobs.reader_of(job), clock, progress);
        std::optional<StreamedMerge> streamed = stream_archives(jobs, job, *context);
        results.emplace(plan);
        if (streamed) {
          OutputTask& task = results->tasks.front();
          write_merge(std::move(*streamed).finish(*context, task), *context, task);
        } else {
          work(*context, *results);
        }
      } catch (...) {
        jobs.reader_of(job).close();
        if (!results) results.emplace(plan);
        results->fail(current_failure());
      }
      outcome = total(plan, *std::move(results), context ? &*context : nullptr);
      if (context && context->output_archive && !plan.job().is_shard()) {
        const StageClock::Timer pack_timer(clock, "pack");
        context->output_archive->commit_if_whole(outcome);
      }
      outcome.threads = worker_count();
    });
    outcome.timings = clock.times();
    jobs.add_planning_time(job, outcome);
    outcome.run = record_of_run(plan.request, outcome.timings.front().elapsed_seconds);
  } catch (const UsageError&) {
    throw;
  } catch (...) {
    outcome = failed_outcome(jobs.plan_of(job).request, current_failure());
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
  if (job.is_shard()) {
    const std::string peers = survey_for_shard(context, task);
    return write_part_of_merge(context, task, merge(context, task), peers);
  }
  if (job.sharding) return write_merge(join_parts(context, task, results.warnings), context, task);
  survey(context, results.tasks);
  write_merge(merge(context, task), context, task);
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
