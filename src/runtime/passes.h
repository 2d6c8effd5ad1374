#pragma once

#include <vector>

#include "instr/profile.h"
#include "profmill/ledger.h"
#include "runtime/job_context.h"
#include "runtime/steps.h"
#include "sample/profile.h"

namespace profmill {

/// Settles the names of a freshly merged profile, before the ledger takes its first figures.
/// `latest` are the names of the last input.
void settle_names(sample::Profile& profile, std::vector<NameId> latest, const JobContext& context,
                  Ledger& ledger);
void settle_names(instr::Profile& profile, std::vector<NameId> latest, const JobContext& context,
                  Ledger& ledger);

/// Runs the passes that the job asks for, up to the budgets.
void run_passes(sample::Profile& profile, const JobContext& context, Steps<sample::Profile>& steps);
void run_passes(instr::Profile& profile, const JobContext& context, Steps<instr::Profile>& steps);

/// The part of `settle_names` that the kinds share.
template <class Profile>
void remap_and_respell(Profile& profile, std::vector<NameId> latest, const JobContext& context,
                       Ledger& ledger) {
  if (!context.remapping.empty()) {
    const auto remapped = [&](NameId name) {
      return context.remapping.apply(name, *profile.names);
    };
    rename(profile, remapped);
    std::ranges::transform(latest, latest.begin(), remapped);
  }
  if (context.job.merging.match_renamed) {
    const StageClock::Timer timer(context.clock, "match-renamed");
    ledger.renamed = respell(profile, std::move(latest));
  }
}

}  // namespace profmill
