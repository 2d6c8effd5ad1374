#include "instr/passes.h"
#include "runtime/passes.h"

namespace profmill {

void settle_names(instr::Profile& profile, std::vector<NameId> latest, const JobContext& context,
                  Ledger& ledger) {
  remap_and_respell(profile, std::move(latest), context, ledger);
}

void run_passes(instr::Profile& profile, const JobContext& context, Steps<instr::Profile>& steps) {
  const Passes& passes = context.job.passes;
  if (!context.filter.empty())
    steps.edit("filter",
               [&] { filter_functions(profile, context.filter, passes.drop_everywhere); });
  if (passes.sparse) steps.select("sparse", [&] { drop_unused(profile); });
  if (passes.remove_call_targets)
    steps.edit("remove-indirect-calls", [&] { limit_call_targets(profile, 0); });
  if (passes.max_call_targets)
    steps.edit("max-call-targets", [&] { limit_call_targets(profile, *passes.max_call_targets); });
}

}  // namespace profmill
