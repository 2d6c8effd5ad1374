#include <vector>

#include "names/demangle.h"
#include "sample/model/names.h"
#include "sample/model/rewrite.h"
#include "sample/passes/passes.h"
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

void redact(Profile& profile, const PassContext& context) {
  remove_redacted(profile, context);
  if (!profile.properties.contexts || profile.properties.hashed) return;
  std::vector<std::vector<uint32_t>> rules(profile.functions.size());
  std::vector<uint8_t> dropped(rules.size());
  for_each_index(rules.size(), 64, [&](size_t i) {
    const std::string key = key_text(profile.functions[i], *profile.names);
    rules[i] =
        context.redaction.rules_against(context.options.demangle ? demangle_context(key) : key);
    dropped[i] = rules[i].empty() ? 0 : 1;
  });
  Redacted figures = context.ledger.redacted.value_or(Redacted());
  for (const std::vector<uint32_t>& of_context : rules) {
    for (const uint32_t rule : of_context) ++figures.matches[rule];
  }
  context.ledger.redacted = std::move(figures);
  erase_marked(profile.functions, dropped);
}

}  // namespace profmill::sample
