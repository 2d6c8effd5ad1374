#pragma once

#include <atomic>
#include <cstdint>

#include "profmill/error.h"
#include "profmill/job.h"
#include "profmill/ledger.h"

namespace profmill {

/// How far a job has come, for another thread to watch. The totals are 0 until it is planned.
struct Progress {
  std::atomic<uint64_t> inputs = 0;
  std::atomic<uint64_t> total_inputs = 0;
  /// As stored.
  std::atomic<uint64_t> bytes = 0;
  std::atomic<uint64_t> total_bytes = 0;
};

/// Throws UsageError if the job's options contradict each other. Reads no file.
void check(const Job& job);

/// Runs the job. The same inputs and options give the same bytes at any number of threads.
///
/// Throws Error if it cannot start. After that, a bad input, a failed write or a refusal by a gate
/// is recorded in the ledger, and leaves the old output in place. Prints nothing.
Outcome run(const Job& job);
Outcome run(const Job& job, Progress& progress);

}  // namespace profmill
