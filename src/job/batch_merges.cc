#include "job/batch_merges.h"

#include <map>

#include "job/destination.h"

namespace profmill {
namespace {

void take_reading(const OutputTask& merged, OutputTask& task) {
  std::string path = std::move(task.ledger.output);
  task.notes = merged.notes;
  task.ledger = merged.ledger;
  task.ledger.output = std::move(path);
}

}  // namespace

void merge_outputs(const JobContext& context, std::span<OutputTask> tasks,
                   const std::function<void(Sum, OutputTask&)>& take) {
  if (!is_by_binary(context.job)) return merge_each(context, tasks, take);
  std::vector<OutputTask> merges;
  std::map<const PlannedInput*, std::vector<OutputTask*>> by_first_input;
  for (OutputTask& task : tasks) {
    if (task.is_finished) continue;
    std::vector<OutputTask*>& sharers = by_first_input[task.inputs.front()];
    if (sharers.empty()) merges.push_back(task);
    sharers.push_back(&task);
  }
  merge_each(context, merges, [&](Sum sum, OutputTask& merged) {
    const std::vector<OutputTask*>& sharers = by_first_input.at(merged.inputs.front());
    for_each_index(sharers.size(), 1, [&](size_t i) {
      OutputTask& task = *sharers[i];
      const uint32_t binary = task.output->binary.value_or(0);
      take_reading(merged, task);
      sample::Profile own = sample::part_for_binary(std::get<sample::Profile>(sum.profile), binary);
      task.ledger.is_unsampled = context.binaries.profiled()[binary]->is_in_folder() &&
                                 (!own.recorded || own.recorded->binaries.empty());
      if (!task.ledger.is_unsampled) take({std::move(own), sum.codec, sum.latest}, task);
      task.is_finished = true;
    });
  });
  // A merge that has failed has failed all its outputs.
  for (const OutputTask& merged : merges) {
    for (OutputTask* task : by_first_input.at(merged.inputs.front())) {
      if (!std::exchange(task->is_finished, true)) take_reading(merged, *task);
    }
  }
}

}  // namespace profmill
