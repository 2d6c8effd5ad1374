#pragma once

#include <atomic>
#include <cstdint>
#include <stop_token>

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

/// Throws UsageError if an option is out of its range, or contradicts another. Reads no file.
void check(const Job& job);

/// Runs the job. The same inputs and options give the same bytes at any number of threads.
///
/// Throws UsageError, before anything is written, if `check` does or if the job would overwrite
/// something that it reads. Any other failure, from a bad input to a lack of memory, is recorded in
/// the ledger, as is a refusal by a gate. Both leave the old output in place. Prints nothing.
/// Only if there is no memory left for a ledger either is std::bad_alloc thrown.
Outcome run(const Job& job);

/// The same, but another thread can watch the job and cancel it. A cancelled job fails before its
/// next input, pass or output. The outputs that a batch has finished stay, and the next run
/// resumes.
Outcome run(const Job& job, Progress& progress, const std::stop_token& cancel = {});

}  // namespace profmill
