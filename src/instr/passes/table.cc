#include "instr/kind.h"
#include "instr/passes/passes.h"

namespace profmill::instr {
namespace {

using Context = const PassContext&;
using Options = const Passes&;

// clang-format off
constexpr auto table = std::to_array<Pass<Profile>>({
    NamePasses<Profile>::redact,
    NamePasses<Profile>::filter,
    NamePasses<Profile>::only_in,
    {"drop-vtables",
     [](Profile& p, Context) { p.properties.vtable_names.clear(); },
     [](Options o) { return OptionUse("--keep-vtable-symbols=false", o.drop_vtables); }},
    {"sparse",
     [](Profile& p, Context) { drop_unused(p); },
     [](Options o) { return OptionUse("--sparse", o.sparse); }},
    {"remove-indirect-calls",
     [](Profile& p, Context) { limit_call_targets(p, 0); },
     [](Options o) { return OptionUse("--remove-indirect-calls", o.remove_call_targets); }},
    {"max-call-targets",
     [](Profile& p, Context c) { limit_call_targets(p, c.options.max_call_targets.value_or(0)); },
     [](Options o) { return OptionUse("--max-call-targets", o.max_call_targets.has_value()); }},
    // This is last because each dropped function leaves such targets, and whoever checks the file
    // could not tell those from redacted ones.
    {.name = "unnamed-targets",
     .run = [](Profile& p, Context c) {
       c.ledger.warnings.push_back({Warning::Kind::unnamed_targets, {count_unnamed_targets(p)}});
       drop_unnamed_targets(p);
     },
     .is_needed = [](const Profile& p, Context c) {
       return !c.redaction.can_judge_hashes() && count_unnamed_targets(p) > 0;
     },
     .follows_budgets = true},
});
// clang-format on

}  // namespace

std::span<const Pass<Profile>> Kind::passes() {
  return table;
}

}  // namespace profmill::instr
