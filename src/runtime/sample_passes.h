#pragma once

#include <vector>

#include "profmill/ledger.h"
#include "runtime/job_context.h"
#include "runtime/steps.h"
#include "sample/profile.h"

namespace profmill {

/// Settles the names of a freshly merged profile, before the ledger takes its first figures.
/// `latest` are the names of the last input.
void settle_names(sample::Profile& profile, std::vector<NameId> latest, const JobContext& context,
                  Ledger& ledger);

/// Runs the passes that the job asks for, up to the budgets.
void run_passes(sample::Profile& profile, const JobContext& context, Steps<sample::Profile>& steps);

}  // namespace profmill
