#include <algorithm>
#include <cmath>
#include <iterator>

#include "job/gates.h"
#include "job/run.h"
#include "ledger/figures.h"
#include "ledger/peers.h"
#include "util/dates.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill {
namespace {

using Status = Ledger::Status;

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
  if (outputs.empty())
    return totals.stop(Status::failed, "the recordings have no sample in any of the binaries");
  // A bad file has no output whose gate could notice its loss.
  if (totals.status != Status::done || totals.count(InputRecord::Status::invalid) == 0) return;
  if (std::optional<std::string> refusal = check_retention(totals, job.gates))
    totals.stop(Status::refused, *std::move(refusal));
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
  warn(context.warnings);
  if (!job.dry_run && saw_all_names(outcome)) {
    // A filter's pattern may spell a redacted name.
    warn(context.filter.unmatched_warnings(ledger.matched_filters, !context.redaction.is_active()));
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

Outcome total(const Plan& plan, Results results, const JobContext* context) {
  const Job& job = plan.job();
  for (OutputTask& task : results.tasks) {
    if (!job.is_shard()) compare_with_peers(task.ledger, job.merging.screen.has_value());
  }
  std::vector<InputRecord> inputs = all_inputs(plan, results.tasks);
  Outcome outcome{.stale = std::move(results.stale), .removed = std::move(results.removed)};
  Ledger& ledger = outcome.ledger;
  if (job.batch) {
    std::vector<Ledger>& outputs = outcome.outputs.emplace();
    outputs.reserve(results.tasks.size());
    for (OutputTask& task : results.tasks) {
      // A bad file that was to be an output by itself is just a bad input.
      if (!task.ledger.is_unsampled &&
          (plan.has_groups || task.ledger.inputs.front().status != InputRecord::Status::invalid))
        outputs.push_back(std::move(task.ledger));
    }
    ledger = {.output = job.batch->folder, .inputs = std::move(inputs)};
    if (!plan.has_groups) excuse_empty_inputs(ledger, job.failures);
    add_up(outputs, ledger);
    if (!job.dry_run) judge_batch(job, outputs, ledger);
  } else {
    ledger = std::move(results.tasks.front().ledger);
    ledger.inputs = std::move(inputs);
    std::ranges::sort(ledger.dropped, {}, &Fate::rank);
    if (plan.outputs.front().inputs.empty() && !job.is_shard())
      ledger.stop(Status::failed, check_inputs(ledger, job.failures).value_or(""));
  }
  ledger.warnings.insert(ledger.warnings.begin(), results.warnings.begin(), results.warnings.end());
  if (!results.failure.empty()) {
    ledger.stop(Status::failed, std::move(results.failure));
    ledger.wrong_usage = false;
  }
  if (context != nullptr) comment_on_patterns(*context, outcome);
  return outcome;
}

RunRecord record_of_run(const JobRequest& request, double seconds) {
  if (source_date()) seconds = 0;
  return {.started = current_time().time_since_epoch().count() - std::llround(seconds),
          .seconds = seconds,
          .version = PROFMILL_VERSION,
          .command = request.command};
}

Outcome failed_outcome(const JobRequest& request, std::string reason) {
  const Job& job = request.job;
  Outcome outcome{.ledger = {.status = Status::failed,
                             .error = std::move(reason),
                             .output = job.batch ? job.batch->folder : job.output.value_or("")}};
  if (job.batch) outcome.outputs.emplace();
  outcome.run = record_of_run(request, 0);
  return outcome;
}

}  // namespace profmill
