#pragma once

#include <string>
#include <vector>

#include "runtime/bookkeeper.h"
#include "runtime/job_context.h"
#include "runtime/output.h"
#include "sample/profile.h"

namespace profmill {

/// Settles the names of a freshly merged profile, before the ledger takes its first figures.
void settle_names(sample::Profile& profile, const JobContext& context,
                  std::vector<std::string>& warnings);

/// Runs the passes that the job asks for, each as a step of the ledger.
void run_passes(sample::Profile& profile, const JobContext& context, const Destination& to,
                Bookkeeper& books);

}  // namespace profmill
