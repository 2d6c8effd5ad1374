#include "runtime/conceal.h"
#include "runtime/passes.h"
#include "sample/names.h"
#include "sample/passes/call_targets.h"
#include "sample/passes/cold_contexts.h"
#include "sample/passes/filter.h"
#include "sample/passes/fit_to_gcov.h"
#include "sample/passes/layout.h"
#include "sample/passes/match_renamed.h"
#include "sample/passes/redact_icf.h"
#include "sample/rewrite.h"

namespace profmill {

StandIns settle_names(sample::Profile& profile, std::vector<NameId> latest,
                      const JobContext& context, const Destination& to, Ledger& ledger) {
  remap_and_respell(profile, std::move(latest), context, ledger);
  if (!context.remapping.empty()) {
    for (NameId& symbol : profile.symbols) symbol = context.remapping.apply(symbol, *profile.names);
    if (profile.properties.hashed) ledger.warnings.push_back({Warning::Kind::hashes_not_remapped});
  }
  for (const io::ListLine& symbol : context.extra_symbols)
    profile.symbols.push_back(profile.names->intern(symbol.text));
  StandIns stand_ins = conceal(profile, context, to);
  if (profile.properties.also_named) {
    hash_names(profile);
    ledger.warnings.push_back({Warning::Kind::names_hashed});
  }
  return stand_ins;
}

void run_passes(sample::Profile& profile, const JobContext& context, const Destination& to,
                Steps<sample::Profile>& steps) {
  Ledger& ledger = steps.ledger();
  const Passes& passes = context.job.passes;
  if (passes.cold_contexts.trim || passes.cold_contexts.merge) {
    steps.edit("cold-contexts", [&] { handle_cold_contexts(profile, passes.cold_contexts); });
  }
  if (passes.layout == Layout::nest)
    steps.edit("nest", [&] { nest(profile, passes.copy_to_base); });
  if (passes.layout == Layout::flat) steps.edit("flatten", [&] { flatten(profile); });
  if (ledger.redacted) {
    steps.edit(redaction_step(passes), [&, &figures = *ledger.redacted] {
      remove_redacted(profile);
      redact_contexts(profile, context.redaction, passes.demangle, figures);
    });
  }
  if (!context.filter.empty())
    steps.select("filter",
                 [&] { ledger.matched_filters = filter_functions(profile, context.filter); });
  if (passes.drop_vtables) drop_vtables(profile);
  if (passes.icf_group_size)
    steps.select("redact-icf", [&] { redact_icf(profile, *passes.icf_group_size); });
  if (passes.remove_call_targets)
    steps.select("remove-indirect-calls", [&] { remove_call_targets(profile); });
  if (passes.max_call_targets) {
    steps.edit("max-call-targets", [&] { limit_call_targets(profile, *passes.max_call_targets); });
  }
  if (const uint64_t far = to.format == Format::gcov ? count_far_records(profile) : 0; far > 0) {
    ledger.warnings.push_back(
        {Warning::Kind::gcov_line_offsets, {far}, std::to_string(sample::max_line_offset)});
    steps.edit("gcov-line-offsets", [&] { drop_far_records(profile); });
  }
  steps.apply_budgets(to);
}

}  // namespace profmill
