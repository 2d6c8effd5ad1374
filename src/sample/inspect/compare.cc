#include <algorithm>
#include <unordered_map>

#include "sample/kind.h"
#include "sample/model/function_set.h"
#include "sample/model/rewrite.h"
#include "util/fail.h"
#include "util/parallel.h"

namespace profmill::sample {
namespace {

uint64_t sum_of_lines(const Entry& subtree) {
  uint64_t sum = 0;
  for (const Entry& entry : std::span(&subtree, subtree.size())) {
    if (entry.kind() == EntryKind::line) sum = saturating_add(sum, entry.count);
  }
  return sum;
}

/// An inlinee that only one side has counts as a single pair.
void pair_counts(const Entry& old_function, const Entry& new_function, const NameTable& names,
                 FunctionPair& pair) {
  auto next = children(new_function).begin();
  const auto end = children(new_function).end();
  for (const Entry& old_child : children(old_function)) {
    for (; next != end && precedes(*next, old_child, names); ++next)
      pair.add_counts(0, sum_of_lines(*next));
    if (next == end || !same_key(*next, old_child)) {
      pair.add_counts(sum_of_lines(old_child), 0);
    } else if (old_child.kind() == EntryKind::function) {
      pair_counts(old_child, *next++, names, pair);
    } else {
      pair.add_counts(sum_of_lines(old_child), sum_of_lines(*next++));
    }
  }
  for (; next != end; ++next) pair.add_counts(0, sum_of_lines(*next));
}

std::vector<Match<Function>> match_functions(const Profile& old_profile,
                                             const Profile& new_profile) {
  std::vector<Match<Function>> matches;
  std::unordered_multimap<size_t, size_t> by_hash;
  for (const Function& function : old_profile.functions) {
    by_hash.emplace(key_hash(function.name(), function.callers), matches.size());
    matches.push_back({.old_function = &function});
  }
  for (const Function& function : new_profile.functions) {
    const auto [first, last] = by_hash.equal_range(key_hash(function.name(), function.callers));
    const auto known = std::find_if(first, last, [&](const auto& candidate) {
      return old_profile.functions[candidate.second].has_key(function.name(), function.callers);
    });
    (known != last ? matches[known->second] : matches.emplace_back()).new_function = &function;
  }
  return matches;
}

bool has_plain_names(const Profile& profile) {
  return !profile.functions.empty() && !profile.names->is_hash(profile.functions.front().name());
}

Profile hashed(Profile profile) {
  hash_names(profile);
  return profile;
}

Comparison compare(const Profile& old_profile, const Profile& new_profile) {
  if (!old_profile.functions.empty() && !new_profile.functions.empty()) {
    if (addressing(old_profile.properties) != addressing(new_profile.properties)) {
      fail("a profile with {} cannot be compared with one with {}",
           addressing(old_profile.properties), addressing(new_profile.properties));
    }
    if (has_plain_names(old_profile) && !has_plain_names(new_profile))
      return compare(hashed(old_profile), new_profile);
    if (!has_plain_names(old_profile) && has_plain_names(new_profile))
      return compare(old_profile, hashed(new_profile));
  }
  const NameTable& names = *new_profile.names;
  return compare_matches(
      match_functions(old_profile, new_profile),
      [&](const Function& function) { return key_text(function, names); },
      [](const Function& function) { return sum_of_lines(function.root()); },
      [&](const Function& a, const Function& b, FunctionPair& pair) {
        pair_counts(a.root(), b.root(), names, pair);
      });
}

}  // namespace

Difference difference_of(const Profile& old_profile, const Profile& new_profile,
                         const DiffOptions& options) {
  if (options.context_sensitive)
    fail<UsageError>("--cs does not apply to a sample profile; leave it out");
  return {.comparison = compare(old_profile, new_profile)};
}

double similarity_for_gate(const Profile& old_profile, const Profile& new_profile) {
  const Comparison comparison = compare(old_profile, new_profile);
  return std::min(comparison.similarity, comparison.function_overlap);
}

}  // namespace profmill::sample
