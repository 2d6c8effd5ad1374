#include "runtime/merge.h"

#include <utility>

#include "runtime/gates.h"
#include "util/fail.h"

namespace profmill {

void Merge::load(size_t input) {
  io::InputFile& file = setting_.plan.inputs[input]->file;
  if (stopped_) return file.discard();
  const StageClock::Timer timer(setting_.context.clock, "load");
  try {
    io::Decoded decoded = file.open();
    read(input, decoded, inputs_[input].warnings);
  } catch (const Error& error) {
    inputs_[input].error = error.what();
  }
}

bool Merge::admit(size_t input) {
  if (stopped_) return false;
  const auto& [warnings, error] = inputs_[input];
  InputRecord& record = setting_.ledger.inputs[input];
  const std::string path = io::shown_input(record.path);
  if (!error.empty()) {
    record.status = InputRecord::Status::invalid;
    record.error = error;
    if (!setting_.context.job.failures.skips_invalid()) stop(fmt::format("{}: {}", path, error));
    return false;
  }
  for (const std::string& warning : warnings)
    setting_.ledger.warnings.push_back(fmt::format("{}: {}", path, warning));
  try {
    const bool must_fold = accept(input, path);
    record.status = InputRecord::Status::ok;
    return must_fold;
  } catch (const Error& mismatch) {
    // Neither of two inputs that do not mix is the bad one, so no failure mode skips this.
    stop(mismatch.what());
    return false;
  }
}

void Merge::finish() {
  if (stopped_) return;
  // The limits are on all of a merge's inputs, so for a shard they wait for the final step.
  if (const Job& job = setting_.context.job; job.is_shard() && !job.batch) {
    if (setting_.ledger.count(InputRecord::Status::ok) > 0) complete();
    return;
  }
  if (std::optional<std::string> complaint =
          check_inputs(setting_.ledger, setting_.context.job.failures))
    return stop(*std::move(complaint));
  complete();
}

void Merge::stop(std::string reason) {
  stopped_ = true;
  setting_.ledger.stop(Ledger::Status::failed, std::move(reason));
}

}  // namespace profmill
