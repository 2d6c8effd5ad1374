#include "sample/passes/filter.h"

#include <vector>

#include "sample/rewrite.h"
#include "util/demangle.h"
#include "util/parallel.h"

namespace profmill::sample {

std::set<uint32_t> filter_functions(Profile& profile, const NameFilter& filter) {
  const NameTable& names = *profile.names;
  NameFilter::Choice choice = filter.choose(profile.functions.size(), [&](size_t i) {
    const Function& function = profile.functions[i];
    bool has_name = false;
    std::string named = key_text(function, [&](NameId name) {
      if (index_of(name) < profile.former_names.size() &&
          profile.former_names[index_of(name)] != NameId::empty)
        name = profile.former_names[index_of(name)];
      has_name |= !names.is_hash(name);
      return filter.spell(names.text(name));
    });
    NameFilter::Spellings spellings;
    if (has_name) spellings.named = std::move(named);
    if (profile.properties.hashed) spellings.hashed = key_text(function, names);
    return spellings;
  });
  erase_marked(profile.functions, choice.dropped);
  return std::move(choice.matched);
}

void redact_contexts(Profile& profile, const Redaction& redaction, bool demangle,
                     Redacted& figures) {
  if (!profile.properties.contexts || profile.properties.hashed) return;
  std::vector<std::vector<uint32_t>> rules(profile.functions.size());
  std::vector<uint8_t> dropped(rules.size());
  for_each_index(rules.size(), 64, [&](size_t i) {
    const std::string context = key_text(profile.functions[i], *profile.names);
    rules[i] = redaction.rules_against(demangle ? demangle_context(context) : context);
    dropped[i] = rules[i].empty() ? 0 : 1;
  });
  for (const std::vector<uint32_t>& of_context : rules) {
    for (const uint32_t rule : of_context) ++figures.matches[rule];
  }
  erase_marked(profile.functions, dropped);
}

void drop_vtables(Profile& profile) {
  rewrite_entries(profile, [](const Entry& entry) { return entry.kind() != Kind::vtable; });
}

}  // namespace profmill::sample
