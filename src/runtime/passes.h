#pragma once

#include <vector>

#include "instr/profile.h"
#include "profile/stand_ins.h"
#include "profmill/ledger.h"
#include "runtime/job_context.h"
#include "runtime/steps.h"
#include "sample/profile.h"

namespace profmill {

/// Gives a freshly merged profile its final names, or stand-ins for those that are redacted, before
/// the ledger takes its first figures. `latest` are the names of the last input.
StandIns settle_names(sample::Profile& profile, std::vector<NameId> latest,
                      const JobContext& context, const Destination& to, Ledger& ledger);
StandIns settle_names(instr::Profile& profile, std::vector<NameId> latest,
                      const JobContext& context, const Destination& to, Ledger& ledger);

/// Runs the passes that the job asks for, and then the budgets.
void run_passes(sample::Profile& profile, const JobContext& context, const Destination& to,
                Steps<sample::Profile>& steps);
void run_passes(instr::Profile& profile, const JobContext& context, const Destination& to,
                Steps<instr::Profile>& steps);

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

/// Removes what has a stand-in, which is the second stage of redaction.
template <class Profile>
void remove_redacted(Profile& profile) {
  const NameTable& names = *profile.names;
  std::vector<uint8_t> is_redacted(names.size());
  for_each_index(is_redacted.size(), 4096, [&](size_t id) {
    is_redacted[id] = is_stand_in(names.text(static_cast<NameId>(id))) ? 1 : 0;
  });
  if (std::ranges::count(is_redacted, 1) > 0)
    remove_names(profile, [&](NameId name) { return is_redacted[index_of(name)] != 0; });
}

/// The step is named after the option that asks for it.
inline std::string_view redaction_step(const Passes& passes) {
  return passes.redact_patterns.empty() && passes.redact_lists.empty() ? "filter" : "redact";
}

}  // namespace profmill
