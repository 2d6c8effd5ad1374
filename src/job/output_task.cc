#include "job/output_task.h"

#include "job/destination.h"
#include "profile/accumulating.h"

namespace profmill {

void InputNotes::reject(const Error& cause, const Redaction& redaction) {
  error = redaction.discreet(cause.what());
  is_empty = dynamic_cast<const EmptyInput*>(&cause) != nullptr;
  is_misfit = dynamic_cast<const Misfit*>(&cause) != nullptr;
}

OutputTask::OutputTask(const Plan& plan, const PlannedOutput& planned,
                       std::span<const size_t> indexes)
    : output(&planned),
      notes(indexes.size()),
      is_read_already(indexes.size()),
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

Results::Results(const Plan& plan) : warnings(plan.warnings) {
  tasks.reserve(plan.outputs.size());
  for (const PlannedOutput& output : plan.outputs) tasks.emplace_back(plan, output, output.inputs);
}

void Results::fail(const char* cause) {
  failure = cause;
  for (OutputTask& task : tasks) {
    if (!task.is_finished) task.fail(failure);
  }
}

}  // namespace profmill
