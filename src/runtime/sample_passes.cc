#include "runtime/passes.h"
#include "sample/passes/call_targets.h"
#include "sample/passes/cold_contexts.h"
#include "sample/passes/filter.h"
#include "sample/passes/layout.h"
#include "sample/passes/match_renamed.h"
#include "sample/passes/redact_icf.h"
#include "sample/rewrite.h"

namespace profmill {

void settle_names(sample::Profile& profile, std::vector<NameId> latest, const JobContext& context,
                  Ledger& ledger) {
  remap_and_respell(profile, std::move(latest), context, ledger);
  if (!context.remapping.empty() && profile.properties.hashed)
    ledger.warnings.push_back({Warning::Kind::hashes_not_remapped});
  if (profile.properties.also_named) {
    hash_names(profile);
    ledger.warnings.push_back({Warning::Kind::names_hashed});
  }
  for (const io::ListLine& symbol : context.extra_symbols)
    profile.symbols.push_back(profile.names->intern(symbol.text));
}

void run_passes(sample::Profile& profile, const JobContext& context,
                Steps<sample::Profile>& steps) {
  const Passes& passes = context.job.passes;
  if (passes.cold_contexts.trim || passes.cold_contexts.merge) {
    steps.edit("cold-contexts", [&] { handle_cold_contexts(profile, passes.cold_contexts); });
  }
  if (passes.layout == Layout::nest)
    steps.edit("nest", [&] { nest(profile, passes.copy_to_base); });
  if (passes.layout == Layout::flat) steps.edit("flatten", [&] { flatten(profile); });
  if (!context.filter.empty()) {
    steps.select("filter", [&] {
      filter_functions(profile, context.filter);
      if (!passes.drop_everywhere) return;
      remove_traces(profile, context.filter);
      settled_accounts_of(profile);
    });
  }
  if (passes.icf_group_size)
    steps.select("redact-icf", [&] { redact_icf(profile, *passes.icf_group_size); });
  if (passes.remove_call_targets)
    steps.select("remove-indirect-calls", [&] { remove_call_targets(profile); });
  if (passes.max_call_targets) {
    steps.edit("max-call-targets", [&] { limit_call_targets(profile, *passes.max_call_targets); });
  }
}

}  // namespace profmill
