#include "runtime/output_task.h"

#include "runtime/output.h"

namespace profmill {

OutputTask::OutputTask(const Plan& plan, const PlannedOutput& planned,
                       std::span<const size_t> indexes)
    : output(&planned),
      notes(indexes.size()),
      was_read_by_shard(indexes.size()),
      ledger{.output = planned_path(plan.job(), planned.name)} {
  for (const size_t index : indexes) {
    inputs.push_back(&plan.inputs[index]);
    ledger.inputs.push_back(plan.record_of(plan.inputs[index]));
  }
  if (!planned.error.empty()) fail(planned.error);
}

void OutputTask::fail(std::string reason) {
  ledger = {.status = Ledger::Status::failed,
            .error = std::move(reason),
            .output = std::move(ledger.output),
            .inputs = std::move(ledger.inputs)};
  is_finished = true;
}

}  // namespace profmill
