#include "runtime/merge.h"

#include <utility>

#include "runtime/gates.h"
#include "util/fail.h"

namespace profmill {

void Merge::load(size_t input, io::FetchedInput* file) {
  if (stopped_ || file == nullptr) return;
  const StageClock::Timer timer(setting_.context.clock, "load");
  const Job& job = setting_.context.job;
  const bool needs_digest = !job.dry_run && (job.batch || job.sharding);
  InputNotes& notes = setting_.task.notes[input] = {};
  try {
    io::Decoded decoded = file->open(needs_digest);
    read(input, decoded, notes.warnings);
  } catch (const Error& error) {
    notes.error = setting_.context.redaction.discreet(error.what());
  }
  if (needs_digest) notes.digest = file->digest();
}

bool Merge::admit(size_t input) {
  if (stopped_) return false;
  const auto& [digest, error, warnings] = setting_.task.notes[input];
  InputRecord& record = setting_.task.ledger.inputs[input];
  const std::string path = io::shown_input(record.path);
  if (!error.empty()) {
    record.status = InputRecord::Status::invalid;
    record.error = error;
    if (!setting_.context.job.failures.skips_invalid()) stop(fmt::format("{}: {}", path, error));
    return false;
  }
  for (const Warning& warning : warnings)
    setting_.task.ledger.warnings.emplace_back(warning).file = path;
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
    if (setting_.task.ledger.count(InputRecord::Status::ok) > 0) complete();
    return;
  }
  if (std::optional<std::string> complaint =
          check_inputs(setting_.task.ledger, setting_.context.job.failures))
    return stop(*std::move(complaint));
  complete();
}

void Merge::stop(std::string reason) {
  stopped_ = true;
  setting_.task.ledger.stop(Ledger::Status::failed, std::move(reason));
}

}  // namespace profmill
