#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "job/plan/plan.h"
#include "names/redaction.h"
#include "profmill/error.h"
#include "profmill/ledger.h"

namespace profmill {

/// The error for an input without any bytes.
class EmptyInput : public Error {
 public:
  EmptyInput() : Error("the file is empty: it holds no function") {}
};

/// What reading an input has found, apart from its profile.
struct InputNotes {
  /// Of the bytes that were read; empty if it was not read, or no digest was needed.
  std::string digest;
  /// Why it is a bad input.
  std::string error;
  Warnings warnings;
  std::optional<InputSize> size;
  /// With `--normalize`, the total that its counts are scaled to.
  std::optional<uint64_t> normal_total;
  /// It is a bad input because it has no bytes.
  bool is_empty = false;
  /// It is a bad input only because of the earlier ones.
  bool is_misfit = false;

  /// Notes why it is a bad input.
  void reject(const Error& cause, const Redaction& redaction);
};

/// The work on one output of a plan. It points into the plan.
struct OutputTask {
  /// `indexes` are those of the output's inputs, or of some of them for a shard.
  OutputTask(const Plan& plan, const PlannedOutput& planned, std::span<const size_t> indexes);

  const PlannedOutput* output;
  /// These three have one item for each input, as does `ledger.inputs`.
  std::vector<const PlannedInput*> inputs;
  std::vector<InputNotes> notes;
  /// Not 0 if the input need not be opened, because a shard has read it, it has been streamed, or
  /// the survey has found it bad.
  std::vector<uint8_t> is_read_already;

  Ledger ledger;
  /// The ledger is final.
  bool is_finished = false;

  /// Finishes the task without an output.
  void fail(std::string reason);
};

/// What running a plan has come to so far.
struct Results {
  /// Starts with one task for each output.
  explicit Results(const Plan& plan);

  /// Fails the job, and each task that is not finished.
  void fail(const char* cause);

  std::string failure;
  std::vector<OutputTask> tasks;
  /// Those about the whole job.
  Warnings warnings;
  /// As in `Outcome`.
  std::vector<std::string> stale;
  std::vector<std::string> removed;
};

}  // namespace profmill
