#pragma once

#include "profmill/job.h"
#include "profmill/ledger.h"

namespace profmill::cli {

/// Runs the job and, if it takes a while, shows how far it is: on a terminal in one line that
/// changes, and elsewhere in a new line now and then.
Outcome run_with_progress(const Job& job);

}  // namespace profmill::cli
