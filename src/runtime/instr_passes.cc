#include "instr/names.h"
#include "instr/passes.h"
#include "runtime/conceal.h"
#include "runtime/passes.h"

namespace profmill {

StandIns settle_names(instr::Profile& profile, std::vector<NameId> latest,
                      const JobContext& context, const Destination& to, Ledger& ledger) {
  remap_and_respell(profile, std::move(latest), context, ledger);
  return conceal(profile, context, to);
}

void run_passes(instr::Profile& profile, const JobContext& context, const Destination& to,
                Steps<instr::Profile>& steps) {
  const Passes& passes = context.job.passes;
  Ledger& ledger = steps.ledger();
  if (ledger.redacted) steps.edit(redaction_step(passes), [&] { remove_redacted(profile); });
  if (!context.filter.empty())
    steps.select("filter",
                 [&] { ledger.matched_filters = filter_functions(profile, context.filter); });
  if (passes.drop_vtables) profile.properties.vtable_names.clear();
  if (passes.sparse) steps.select("sparse", [&] { drop_unused(profile); });
  if (passes.remove_call_targets)
    steps.edit("remove-indirect-calls", [&] { limit_call_targets(profile, 0); });
  if (passes.max_call_targets)
    steps.edit("max-call-targets", [&] { limit_call_targets(profile, *passes.max_call_targets); });
  steps.apply_budgets(to);

  // This is last because each dropped function leaves such targets, and whoever checks the file
  // could not tell those from redacted ones.
  if (context.redaction.can_judge_hashes()) return;
  if (const uint64_t unnamed = count_unnamed_targets(profile); unnamed > 0) {
    ledger.warnings.push_back({Warning::Kind::unnamed_targets, {unnamed}});
    steps.edit("unnamed-targets", [&] { drop_unnamed_targets(profile); });
  }
}

}  // namespace profmill
