#include "runtime/runner.h"

#include <algorithm>

#include <fmt/format.h>

#include "runtime/fingerprint.h"
#include "runtime/output.h"
#include "util/machine.h"
#include "util/parallel.h"

namespace profmill {
namespace {

/// The rest is for the results, whose size cannot be known ahead.
uint64_t default_memory_for_inputs() {
  constexpr uint64_t per_thread = uint64_t{512} << 20;
  return std::min(this_machine().memory / 4, per_thread * worker_count());
}

}  // namespace

Ledger with_paths_of(const PlannedOutput& output, Ledger stored) {
  for (size_t i = 0; i < output.inputs.size(); ++i)
    stored.inputs.at(i).path = output.inputs[i]->file.path();
  return stored;
}

Runner::Runner(const Merge::Factory& make_merge, const JobContext& context, const Plan& plan,
               ResumeState* state, Progress& progress)
    : make_merge_(make_merge),
      context_(context),
      plan_(plan),
      state_(state),
      progress_(progress),
      options_fingerprint_(state != nullptr ? options_fingerprint(context) : ""),
      shards_(2 * worker_count()),
      ledgers_(plan.outputs.size()),
      outputs_(plan.outputs.size()) {}

std::vector<Ledger> Runner::run() && {
  const Schedule work = schedule();
  if (!context_.job.dry_run) run_graph(work, *this);
  return std::move(ledgers_);
}

bool Runner::needs_work(size_t output) {
  const PlannedOutput& planned = plan_.outputs[output];
  Ledger& ledger = ledgers_[output];
  ledger.output = planned_path(context_.job, planned.name);
  for (const PlannedInput* input : planned.inputs) ledger.inputs.push_back(input->record());
  if (!planned.error.empty()) {
    ledger.status = Ledger::Status::failed;
    ledger.error = planned.error;
    return false;
  }
  if (state_ == nullptr) return true;

  const std::optional<std::string>& fingerprint = outputs_[output].fingerprint =
      output_fingerprint(options_fingerprint_, planned);
  std::optional<Ledger> stored =
      fingerprint ? state_->find(planned.name, *fingerprint) : std::nullopt;
  if (!stored) return true;
  ledger = with_paths_of(planned, *std::move(stored));
  ledger.up_to_date = true;
  return false;
}

Schedule Runner::schedule() {
  const StageClock::Timer timer(context_.clock, "plan");
  std::vector<uint8_t> needed(outputs_.size());
  for_each_index(needed.size(), 1,
                 [&](size_t output) { needed[output] = needs_work(output) ? 1 : 0; });
  for (size_t output = 0; output < needed.size(); ++output) {
    for (size_t i = 0; needed[output] != 0 && i < plan_.outputs[output].inputs.size(); ++i)
      tasks_.push_back({output, i});
  }
  // Output by output keeps the fewest results in memory, but an archive can only be read in order.
  if (std::ranges::any_of(tasks_,
                          [&](const Task& task) { return input_of(task).file.is_member(); })) {
    std::ranges::sort(tasks_, {}, [&](const Task& task) { return &input_of(task); });
  }

  Schedule work{
      .outputs = outputs_.size(),
      .shards = shards_,
      .max_cost_in_flight = context_.job.max_memory.value_or(default_memory_for_inputs())};
  for (const Task& task : tasks_) {
    io::InputFile& file = input_of(task).file;
    file.reserve();
    work.inputs.push_back({task.output, file.plain_size()});
    progress_.total_bytes += file.found().size;
  }
  progress_.total_inputs = tasks_.size();
  return work;
}

void Runner::fetch(size_t task) {
  const auto [output, position] = tasks_[task];
  if (position == 0)
    outputs_[output].merge =
        make_merge_({context_, plan_.outputs[output], shards_, ledgers_[output]});
  if (io::InputFile& file = input_of(tasks_[task]).file; file.is_member()) {
    const StageClock::Timer timer(context_.clock, "extract");
    file.fetch();
  }
}

void Runner::fold(size_t task, size_t shard) {
  const StageClock::Timer timer(context_.clock, "fold");
  merge_of(task).fold(tasks_[task].position, shard);
}

void Runner::release(size_t task) {
  merge_of(task).release(tasks_[task].position);
  ++progress_.inputs;
  progress_.bytes += input_of(tasks_[task]).file.found().size;
}

void Runner::finish(size_t output) {
  auto& [fingerprint, merge] = outputs_[output];
  merge->finish();
  merge.reset();
  if (fingerprint && ledgers_[output].status == Ledger::Status::done) {
    state_->add(plan_.outputs[output].name, *fingerprint, ledgers_[output]);
  }
}

std::vector<Ledger> make_outputs(const Merge::Factory& make_merge, const JobContext& context,
                                 Plan& plan, Progress& progress) {
  const Job& job = context.job;
  if (!job.batch) return Runner(make_merge, context, plan, nullptr, progress).run();
  const std::string suffix =
      job.sharding && job.sharding->index
          ? fmt::format("-{}-of-{}", *job.sharding->index, job.sharding->count)
          : "";
  ResumeState state(*job.batch, suffix, job.dry_run, plan.warnings);
  std::vector<Ledger> ledgers = Runner(make_merge, context, plan, &state, progress).run();
  try {
    state.compact();
  } catch (const Error& error) {
    plan.warnings.push_back(
        fmt::format("{}; the next run may make some outputs again", error.what()));
  }
  return ledgers;
}

}  // namespace profmill
