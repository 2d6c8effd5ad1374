#include "runtime/run_plan.h"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "runtime/batch.h"
#include "runtime/finish.h"
#include "runtime/gates.h"
#include "runtime/profile_merge.h"
#include "runtime/sharded_merge.h"
#include "runtime/shards.h"
#include "runtime/totals.h"
#include "util/fail.h"
#include "util/parallel.h"
#include "util/strings.h"

namespace profmill {
namespace {

using Status = Ledger::Status;

void check_shares(const Plan& plan) {
  for (const Share& share : plan.job().merging.shares) {
    if (std::ranges::count(plan.inputs, share.source, &PlannedInput::source) > 0) continue;
    fail<UsageError>(
        "--share: no input has the source {}; label inputs with --source or --source-by",
        quote(share.source));
  }
}

/// A record for every file that the job saw, in the plan's order.
std::vector<InputRecord> all_inputs(const Plan& plan, const std::vector<OutputTask>& tasks) {
  std::vector<InputRecord> records;
  for (const PlannedInput& input : plan.inputs) {
    InputRecord& record = records.emplace_back(plan.record_of(input));
    if (!input.is_chosen() || input.file.error.empty()) continue;
    record.status = InputRecord::Status::invalid;
    record.error = input.file.error;
  }
  for (const OutputTask& task : tasks) {
    for (size_t i = 0; const PlannedInput* input : task.inputs) {
      const InputRecord& record = task.ledger.inputs[i++];
      if (record.status != InputRecord::Status::skipped)
        records[static_cast<size_t>(input - plan.inputs.data())] = record;
    }
  }
  return records;
}

void judge_batch(const Job& job, const std::vector<Ledger>& outputs, Ledger& totals) {
  const auto judge = [&](Status status, const char* verb) {
    const auto count = static_cast<uint64_t>(std::ranges::count(outputs, status, &Ledger::status));
    if (count == 0) return;
    totals.status = status;
    totals.error =
        fmt::format("{} of {} {}", with_commas(count), count_of(outputs.size(), "output"), verb);
  };
  judge(Status::refused, "did not pass the gates");
  judge(Status::failed, "failed");
  totals.wrong_usage = std::ranges::any_of(outputs, &Ledger::wrong_usage);
  if (totals.status == Status::failed || job.is_shard()) return;
  if (std::optional<std::string> complaint = check_inputs(totals, job.failures))
    return totals.stop(Status::failed, *std::move(complaint));
  // A bad file has no output whose gate could notice its loss.
  if (totals.status != Status::done || totals.count(InputRecord::Status::invalid) == 0) return;
  if (std::optional<std::string> refusal = check_retention(totals, job.gates))
    totals.stop(Status::refused, *std::move(refusal));
}

Outcome total(const Plan& plan, Results results) {
  const Job& job = plan.job();
  std::vector<InputRecord> inputs = all_inputs(plan, results.tasks);
  Outcome outcome{.stale = std::move(results.stale), .removed = std::move(results.removed)};
  Ledger& ledger = outcome.ledger;
  if (job.batch) {
    std::vector<Ledger>& outputs = outcome.outputs.emplace();
    outputs.reserve(results.tasks.size());
    for (OutputTask& task : results.tasks) {
      // A bad file that was to be an output by itself is just a bad input.
      if (job.batch->group_by || task.ledger.inputs.front().status != InputRecord::Status::invalid)
        outputs.push_back(std::move(task.ledger));
    }
    ledger = {.output = job.batch->folder, .inputs = std::move(inputs)};
    add_up(outputs, ledger);
    if (!job.dry_run) judge_batch(job, outputs, ledger);
  } else {
    ledger = std::move(results.tasks.front().ledger);
    ledger.inputs = std::move(inputs);
    if (plan.outputs.front().inputs.empty() && !job.is_shard())
      ledger.stop(Status::failed, check_inputs(ledger, job.failures).value_or(""));
  }
  ledger.warnings.insert(ledger.warnings.begin(), results.warnings.begin(), results.warnings.end());
  return outcome;
}

/// A pattern may have matched in an output that failed, or whose figures are lost.
bool saw_all_names(const Outcome& outcome) {
  const auto has_figures = [](const Ledger& ledger) {
    return ledger.status != Status::failed &&
           std::ranges::count(ledger.warnings, Warning::Kind::figures_lost, &Warning::kind) == 0;
  };
  return outcome.ledger.functions.before > 0 && has_figures(outcome.ledger) &&
         (!outcome.outputs || std::ranges::all_of(*outcome.outputs, has_figures));
}

/// The paths are the user's own, and a batch names its outputs after them.
void warn_of_paths(const JobContext& context, Warnings& warnings) {
  std::map<uint32_t, uint64_t> inputs_by_rule;
  for (const PlannedInput& input : context.plan.inputs) {
    std::vector<uint32_t> rules = context.redaction.rules_against(input.file.path);
    if (rules.empty() && input.source != Input().source)
      rules = context.redaction.rules_against(input.source);
    if (!rules.empty()) ++inputs_by_rule[std::ranges::min(rules)];
  }
  for (const auto& [rule, inputs] : inputs_by_rule)
    warnings.push_back({Warning::Kind::paths_not_redacted,
                        {inputs},
                        describe(context.redaction.rules()[rule].label)});
}

void comment_on_patterns(const JobContext& context, Outcome& outcome) {
  const Job& job = context.job;
  Ledger& ledger = outcome.ledger;
  const auto warn = [&](Warnings more) {
    std::ranges::move(more, std::back_inserter(ledger.warnings));
  };
  if (job.is_shard()) return;
  if (!job.dry_run && saw_all_names(outcome)) {
    warn(context.filter.unmatched_warnings(ledger.matched_filters));
    if (ledger.redacted) warn(context.redaction.unmatched_warnings(ledger.redacted->matches));
  }
  if (!context.redaction.is_active()) return;
  for (const RedactionRule& rule : context.redaction.rules())
    outcome.patterns.push_back(rule.label);
  warn_of_paths(context, ledger.warnings);
  if (job.sharding && !job.batch && !job.explain.empty())
    warn({{Warning::Kind::redacted_not_explained}});
}

}  // namespace

void make_outputs(const JobContext& context, Results& results) {
  const Job& job = context.job;
  if (job.is_shard()) keep_own_portion(context.plan, results.tasks);
  if (job.batch) return run_batch(context, *job.batch, results);
  if (job.dry_run) return;
  OutputTask& task = results.tasks.front();
  if (job.is_shard()) return store_part_of_merge(context, task);

  const auto write = [&](Sum sum, OutputTask& summed) {
    finish_output(std::move(sum), context, summed).commit(summed.ledger);
  };
  if (!job.sharding) return merge_profiles(context, results.tasks, write);
  if (std::optional<Sum> sum = join_parts(context, task, results.warnings))
    write(*std::move(sum), task);
}

Outcome run_plan(const Plan& plan, io::InputReader& reader, Progress& progress, const Work& work) {
  check_shares(plan);
  StageClock clock;
  Outcome outcome;
  {
    const StageClock::Timer timer(clock, "total");
    Results results{.warnings = plan.warnings};
    results.tasks.reserve(plan.outputs.size());
    for (const PlannedOutput& output : plan.outputs)
      results.tasks.emplace_back(plan, output, output.inputs);

    std::optional<std::string> failure;
    std::optional<JobContext> context;
    try {
      work(context.emplace(plan, reader, clock, progress), results);
    } catch (...) {
      failure = current_failure();
      for (OutputTask& task : results.tasks) {
        if (!task.is_finished) task.fail(*failure);
      }
    }
    outcome = total(plan, std::move(results));
    if (failure) {
      outcome.ledger.stop(Status::failed, *std::move(failure));
      outcome.ledger.wrong_usage = false;
    }
    if (context) comment_on_patterns(*context, outcome);
  }
  outcome.timings = clock.times();
  outcome.threads = worker_count();
  return outcome;
}

Outcome failed_outcome(const Job& job, std::string reason) {
  Outcome outcome{.ledger = {.status = Status::failed,
                             .error = std::move(reason),
                             .output = job.batch ? job.batch->folder : job.output.value_or("")}};
  if (job.batch) outcome.outputs.emplace();
  return outcome;
}

}  // namespace profmill
