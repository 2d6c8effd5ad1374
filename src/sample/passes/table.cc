#include "sample/formats/gcov_fit.h"
#include "sample/kind.h"
#include "sample/passes/passes.h"

namespace profmill::sample {
namespace {

using Context = const PassContext&;
using Options = const Passes&;

constexpr std::string_view layout_option = "--convert-sample-profile-layout";

// clang-format off
constexpr auto table = std::to_array<Pass<Profile>>({
    {"cold-contexts",
     [](Profile& p, Context c) { handle_cold_contexts(p, c.options.cold_contexts); },
     [](Options o) {
       return o.cold_contexts.trim ? OptionUse("--sample-trim-cold-context", true)
                                   : OptionUse("--sample-merge-cold-context", o.cold_contexts.merge);
     }},
    {"nest",
     [](Profile& p, Context c) { nest(p, c.options.copy_to_base); },
     [](Options o) { return OptionUse(layout_option, o.layout == Layout::nest); }},
    {"flatten",
     [](Profile& p, Context) { flatten(p); },
     [](Options o) { return OptionUse(layout_option, o.layout == Layout::flat); }},
    NamePasses<Profile, redact>::redact,
    NamePasses<Profile, redact>::filter,
    NamePasses<Profile, redact>::only_in,
    {"drop-vtables",
     [](Profile& p, Context) {
       rewrite_entries(p, [](const Entry& entry) { return entry.kind() != EntryKind::vtable; });
     },
     [](Options o) { return OptionUse("--keep-vtable-symbols=false", o.drop_vtables); }},
    {"redact-icf",
     [](Profile& p, Context c) { redact_icf(p, c.options.icf_group_size.value_or(0)); },
     [](Options o) { return OptionUse("--redact-icf", o.icf_group_size.has_value()); }},
    {"remove-indirect-calls",
     [](Profile& p, Context) { remove_call_targets(p); },
     [](Options o) { return OptionUse("--remove-indirect-calls", o.remove_call_targets); }},
    {"max-call-targets",
     [](Profile& p, Context c) { limit_call_targets(p, c.options.max_call_targets.value_or(0)); },
     [](Options o) { return OptionUse("--max-call-targets", o.max_call_targets.has_value()); }},
    {.name = "gcov-line-offsets",
     .run = [](Profile& p, Context c) { drop_far_records(p, c.ledger.warnings); },
     .is_needed = [](const Profile& p, Context c) {
       return c.target.format == Format::gcov && has_far_records(p);
     }},
});
// clang-format on

}  // namespace

std::span<const Pass<Profile>> Kind::passes() {
  return table;
}

}  // namespace profmill::sample
