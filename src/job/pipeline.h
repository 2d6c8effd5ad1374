// Takes the sum of one output to its file.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "job/context.h"
#include "job/merge.h"
#include "job/output_files.h"

namespace profmill {

/// An output whose ledger is closed, and of which only the last step is left.
struct FinishedOutput {
  /// Null if it failed, was refused, or is no more than a ledger.
  std::unique_ptr<PendingOutput> files;
  /// Of the bytes that the gate read as the baseline, if it came to that.
  std::optional<std::string> baseline_digest;

  /// Calls `announce`, and puts the files in place. If either throws Error, the ledger says so.
  void commit(Ledger& ledger, const std::function<void(const PendingOutput&)>& announce = {}) const;
};

/// Where and how the task's sum is to be written. Throws UsageError if an option cannot apply to
/// it.
Destination destination_of(const Sum& sum, const JobContext& context, const OutputTask& task);

/// Takes a sum through the passes and gates, and writes it to a temporary file. The task's ledger
/// says how that went.
FinishedOutput run_pipeline(Sum sum, const JobContext& context, OutputTask& task);

/// Replaces the redacted names, as the inputs spell them, by stand-ins. A shard does this before it
/// stores its sum. Throws Error if the sum has hashes that the patterns cannot be applied to.
StandIns conceal_inputs(Sum& sum, const JobContext& context);

}  // namespace profmill
