#include "profile/name_filter.h"

#include "util/fail.h"
#include "util/name_table.h"
#include "util/strings.h"

namespace profmill {
namespace {

/// The one name that `pattern` spells, anchored or not; empty if it has operators. A dot or an
/// inner dollar is taken as itself, since symbols are full of them.
std::string plain_name_of(std::string_view pattern) {
  if (pattern.starts_with('?')) return std::string(pattern);
  consume(pattern, "^");
  if (pattern.ends_with('$') && !pattern.ends_with("\\$")) pattern.remove_suffix(1);
  std::string name;
  while (!pattern.empty()) {
    const bool escaped = pattern.size() > 1 && consume(pattern, "\\");
    if (!escaped && std::string_view("^*+?|()[]{}").find(pattern[0]) != std::string_view::npos)
      return "";
    name += pattern[0];
    pattern.remove_prefix(1);
  }
  return name;
}

}  // namespace

NameFilter::NameFilter(const Passes& passes) {
  add_rules(passes.keep_patterns, false);
  add_rules(passes.drop_patterns, true);
}

void NameFilter::add_rules(const std::vector<std::string>& patterns, bool drops) {
  for (const std::string& pattern : patterns) {
    if (pattern.empty()) continue;  // as in llvm-profdata, so that an unset variable turns it off
    const std::string name = plain_name_of(pattern);
    rules_.push_back(
        {Pattern(pattern), drops, name, name.empty() ? "" : std::to_string(md5_of(name))});
  }
}

bool NameFilter::Rule::matches(Subject name) const {
  return name.is_hash ? name.text == plain_hash || name.text == plain_name
                      : pattern.matches(name.text);
}

bool NameFilter::keeps(Subject name) const {
  bool restricted = false;
  bool wanted = false;
  for (const Rule& rule : rules_) {
    const bool matches = rule.matches(name);
    if (rule.drops && matches) return false;
    restricted |= !rule.drops;
    wanted |= matches;
  }
  return wanted || !restricted;
}

void NameFilter::require_plain_names() const {
  for (const Rule& rule : rules_) {
    if (!rule.plain_name.empty()) continue;
    fail<UsageError>(
        "the pattern {} cannot match MD5 hashes, and an input has only hashed names; give each "
        "function's whole name instead",
        quote(rule.pattern.source()));
  }
}

}  // namespace profmill
