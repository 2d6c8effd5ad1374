#include "profmill/run.h"

#include <algorithm>
#include <ctime>
#include <iterator>

#include <fmt/format.h>

#include "runtime/gates.h"
#include "runtime/profile_merge.h"
#include "runtime/run_with.h"
#include "runtime/runner.h"
#include "runtime/shards.h"
#include "runtime/totals.h"
#include "util/parallel.h"
#include "util/strings.h"
#include "util/threads.h"

namespace profmill {
namespace {

using Status = Ledger::Status;

/// A record for every file that the job saw, in the plan's order.
std::vector<InputRecord> all_inputs(const Plan& plan, const std::vector<Ledger>& ledgers) {
  std::vector<InputRecord> records;
  for (const PlannedInput& input : plan.inputs) {
    InputRecord& record = records.emplace_back(input.record());
    if (!input.left_out.empty() || input.file.error().empty()) continue;
    record.status = InputRecord::Status::invalid;
    record.error = input.file.error();
  }
  for (size_t output = 0; output < ledgers.size(); ++output) {
    for (size_t i = 0; const PlannedInput* input : plan.outputs[output].inputs) {
      const InputRecord& record = ledgers[output].inputs[i++];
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
    totals.stop(Status::failed, *std::move(complaint));
}

Outcome conclude(const JobContext& context, Plan& plan, std::vector<Ledger> ledgers) {
  const Job& job = context.job;
  std::vector<InputRecord> inputs = all_inputs(plan, ledgers);
  const bool saw_all_names = std::ranges::none_of(ledgers, [](const Ledger& ledger) {
    return ledger.up_to_date || ledger.status == Status::failed;
  });
  Outcome outcome;
  Ledger& ledger = outcome.ledger;
  if (job.batch) {
    // A bad file that was to be an output by itself is just a bad input.
    if (!job.batch->group_by) {
      std::erase_if(ledgers, [](const Ledger& output) {
        return output.inputs.front().status == InputRecord::Status::invalid;
      });
    }
    ledger = {.output = job.batch->folder, .inputs = std::move(inputs)};
    add_up(ledgers, ledger);
    if (!job.dry_run) judge_batch(job, ledgers, ledger);
    outcome.outputs = std::move(ledgers);
  } else {
    ledger = std::move(ledgers.front());
    ledger.inputs = std::move(inputs);
    if (plan.outputs.front().inputs.empty() && !job.is_shard())
      ledger.stop(Status::failed, check_inputs(ledger, job.failures).value_or(""));
  }
  ledger.warnings.insert(ledger.warnings.begin(), plan.warnings.begin(), plan.warnings.end());
  if (saw_all_names && (!job.sharding || !job.batch) && ledger.functions.before > 0)
    std::ranges::move(context.filter.unmatched_warnings(), std::back_inserter(ledger.warnings));
  return outcome;
}

Outcome run_in_arena(const Merge::Factory& make_merge, const Job& job, StageClock& clock,
                     Progress& progress) {
  const StageClock::Timer total(clock, "total");
  std::optional<StageClock::Timer> planning(std::in_place, clock, "plan");
  const JobContext context(job, clock);
  Plan plan(job);
  planning.reset();

  if (job.is_shard()) return conclude(context, plan, run_shard(context, plan, progress));
  if (job.sharding && !job.dry_run) {
    if (std::optional<std::vector<Ledger>> ledgers = join_shards(context, plan))
      return conclude(context, plan, *std::move(ledgers));
    plan.warnings.emplace_back(
        "some records depend on the order of the inputs, so the final step has merged them all "
        "itself");
  }
  return conclude(context, plan, make_outputs(make_merge, context, plan, progress));
}

}  // namespace

Outcome run_with(const Merge::Factory& make_merge, const Job& job, Progress& progress) {
  StageClock clock;
  const std::clock_t start = std::clock();
  Outcome outcome;
  with_threads(job.threads, [&] {
    outcome = run_in_arena(make_merge, job, clock, progress);
    outcome.threads = worker_count();
  });
  outcome.timings = clock.times();
  outcome.processor_seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  return outcome;
}

Outcome run(const Job& job, Progress& progress) {
  return run_with(
      [](const Merge::Setting& setting) { return std::make_unique<ProfileMerge>(setting); }, job,
      progress);
}

Outcome run(const Job& job) {
  Progress unwatched;
  return run(job, unwatched);
}

}  // namespace profmill
