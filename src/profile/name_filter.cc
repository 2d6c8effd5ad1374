#include "profile/name_filter.h"

#include "util/demangle.h"
#include "util/fail.h"
#include "util/name_table.h"
#include "util/strings.h"

namespace profmill {
namespace {

/// The name that `pattern` spells, if it has no operators. A dot or a dollar is taken as itself,
/// since symbols are full of them.
std::optional<std::string> plain_name_of(std::string_view pattern) {
  std::string name;
  while (!pattern.empty()) {
    const bool escaped = pattern.size() > 1 && consume(pattern, "\\");
    if (!escaped && pattern.find_first_of("^*+?|()[]{}") == 0) return std::nullopt;
    name += pattern[0];
    pattern.remove_prefix(1);
  }
  return name;
}

/// Matches the name's hash as a whole frame of a context, keeping any anchors. A name that is all
/// digits may also be the hash itself.
std::optional<Pattern> hash_pattern_for(std::string_view pattern) {
  const bool literal = pattern.starts_with('?');
  const bool at_start = consume(pattern, "^");
  const bool at_end = !literal && pattern.ends_with('$') && !pattern.ends_with("\\$");
  if (at_end) pattern.remove_suffix(1);
  const std::optional<std::string> name = literal ? std::string(pattern) : plain_name_of(pattern);
  if (!name) return std::nullopt;
  const std::string hash = std::to_string(md5_of(*name));
  return Pattern(fmt::format("{}({}|{}){}", at_start ? "^" : "(^| )", hash,
                             is_digits(*name) ? *name : hash, at_end ? "$" : "(:|$)"));
}

}  // namespace

NameFilter::Rule::Rule(const std::string& source, bool is_exclusion)
    : pattern(source), hash_pattern(hash_pattern_for(source)), drops(is_exclusion) {}

bool NameFilter::Rule::matches(std::string_view spelling, bool hashed) const {
  const bool match =
      hashed ? hash_pattern && hash_pattern->matches(spelling) : pattern.matches(spelling);
  if (match && !has_matched) has_matched = true;
  return match;
}

NameFilter::NameFilter(const Passes& passes) : demangle_(passes.demangle) {
  // An empty pattern is off, as in llvm-profdata, so that a script can pass an unset variable.
  for (const std::string& pattern : passes.keep_patterns) {
    if (!pattern.empty()) rules_.emplace_back(pattern, false);
  }
  restricted_ = !rules_.empty();
  for (const std::string& pattern : passes.drop_patterns) {
    if (!pattern.empty()) rules_.emplace_back(pattern, true);
  }
}

std::string NameFilter::spell(std::string_view name) const {
  return demangle_ ? demangle(name) : std::string(name);
}

bool NameFilter::any_matches(bool drops, std::string_view spelling, bool hashed) const {
  bool any = false;
  for (const Rule& rule : rules_) any |= rule.drops == drops && rule.matches(spelling, hashed);
  return any;
}

bool NameFilter::excludes(std::string_view spelling, bool hashed) const {
  return any_matches(true, spelling, hashed);
}

bool NameFilter::keeps(std::string_view spelling, bool hashed) const {
  const bool wanted = !restricted_ || any_matches(false, spelling, hashed);
  return !excludes(spelling, hashed) && wanted;
}

void NameFilter::require_plain_names() const {
  if (demangle_)
    fail<UsageError>(
        "--demangle cannot apply to MD5 hashes; give each function's whole mangled name");
  for (const Rule& rule : rules_) {
    if (rule.hash_pattern) continue;
    fail<UsageError>(
        "the pattern {} cannot match MD5 hashes, and an input has only hashed names; give each "
        "function's whole name instead",
        quote(rule.pattern.source()));
  }
}

Warnings NameFilter::unmatched_warnings() const {
  Warnings warnings;
  for (const Rule& rule : rules_) {
    if (rule.has_matched) continue;
    warnings.push_back({Warning::Kind::matched_nothing,
                        {},
                        fmt::format("--{}function {} matched nothing", rule.drops ? "no-" : "",
                                    quote(rule.pattern.source()))});
  }
  return warnings;
}

}  // namespace profmill
