#pragma once

#include "profmill/error.h"
#include "profmill/job.h"
#include "profmill/ledger.h"

namespace profmill {

/// Runs the job. The same inputs and options give the same bytes at any number of threads.
///
/// Throws UsageError if the job asks for the impossible. A bad input, a failed write or a refusal
/// by a gate is recorded in the ledger, and leaves the old output in place. Prints nothing.
Outcome run(const Job& job);

}  // namespace profmill
