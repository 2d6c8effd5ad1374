#include "names/name_filter.h"

#include <atomic>

#include "names/demangle.h"
#include "names/name_table.h"
#include "util/fail.h"
#include "util/parallel.h"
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
std::optional<std::string> hash_pattern_for(std::string_view pattern) {
  const bool literal = pattern.starts_with('?');
  const bool at_start = consume(pattern, "^");
  const bool at_end = !literal && pattern.ends_with('$') && !pattern.ends_with("\\$");
  if (at_end) pattern.remove_suffix(1);
  const std::optional<std::string> name = literal ? std::string(pattern) : plain_name_of(pattern);
  if (!name) return std::nullopt;
  const std::string hash = std::to_string(md5_of(*name));
  return fmt::format("{}({}|{}){}", at_start ? "^" : "(^| )", hash, is_digits(*name) ? *name : hash,
                     at_end ? "$" : "(:|$)");
}

}  // namespace

NameFilter::NameFilter(const Passes& passes) : demangle_(passes.demangle) {
  if (passes.drop_everywhere) return;
  // An empty pattern is off, as in llvm-profdata, so that a script can pass an unset variable.
  const auto is_on = [](const std::string& pattern) { return !pattern.empty(); };
  std::ranges::copy_if(passes.keep_patterns, std::back_inserter(expressions_), is_on);
  keeping_ = expressions_.size();
  std::ranges::copy_if(passes.drop_patterns, std::back_inserter(expressions_), is_on);
  patterns_ = PatternSet(expressions_);
}

std::string NameFilter::spell(std::string_view name) const {
  return demangle_ ? demangle(name) : std::string(name);
}

const PatternSet& NameFilter::hash_patterns() const {
  const std::scoped_lock lock(mutex_);
  if (hash_patterns_) return *hash_patterns_;
  if (demangle_)
    fail<UsageError>(
        "--demangle cannot apply to MD5 hashes; give each function's whole mangled name");
  std::vector<std::string> for_hashes;
  for (const std::string& expression : expressions_) {
    std::optional<std::string> pattern = hash_pattern_for(expression);
    if (!pattern) {
      fail<UsageError>(
          "the pattern {} cannot match MD5 hashes, and an input has only hashed names; give each "
          "function's whole name instead",
          quote(expression));
    }
    for_hashes.push_back(*std::move(pattern));
  }
  return hash_patterns_.emplace(for_hashes);
}

bool NameFilter::keeps(const std::vector<uint32_t>& matches) const {
  return matches.empty() ? keeping_ == 0 : std::ranges::max(matches) < keeping_;
}

NameFilter::Choice NameFilter::choose(size_t functions,
                                      const std::function<Spellings(size_t)>& spellings_of) const {
  Choice choice{.dropped = std::vector<uint8_t>(functions)};
  std::vector<std::atomic<bool>> has_matched(expressions_.size());
  for_each_range(functions, 64, [&](size_t begin, size_t end) {
    const PatternSet* for_hashes = nullptr;
    std::vector<uint32_t> matches;
    for (size_t i = begin; i < end; ++i, matches.clear()) {
      const auto [named, hashed] = spellings_of(i);
      if (named) patterns_.find(*named, matches);
      if (hashed && for_hashes == nullptr) for_hashes = &hash_patterns();
      if (hashed) for_hashes->find(*hashed, matches);
      for (const uint32_t pattern : matches) {
        if (!has_matched[pattern]) has_matched[pattern] = true;
      }
      choice.dropped[i] = keeps(matches) ? 0 : 1;
    }
  });
  for (uint32_t pattern = 0; pattern < has_matched.size(); ++pattern) {
    if (has_matched[pattern]) choice.matched.insert(pattern);
  }
  return choice;
}

Warnings NameFilter::unmatched_warnings(const std::set<uint32_t>& matched, bool may_quote) const {
  Warnings warnings;
  for (uint32_t pattern = 0; pattern < expressions_.size(); ++pattern) {
    if (matched.contains(pattern)) continue;
    const bool keeps = pattern < keeping_;
    const std::string shown = may_quote
                                  ? quote(expressions_[pattern])
                                  : fmt::format("number {}", pattern + 1 - (keeps ? 0 : keeping_));
    warnings.push_back({Warning::Kind::matched_nothing,
                        {},
                        fmt::format("--{}function {} matched nothing", keeps ? "" : "no-", shown)});
  }
  return warnings;
}

}  // namespace profmill
