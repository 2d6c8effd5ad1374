// Fills in a `Comparison` for any kind of profile.
#pragma once

#include <unordered_map>
#include <vector>

#include "names/name_table.h"
#include "profmill/comparison.h"
#include "util/counts.h"
#include "util/parallel.h"

namespace profmill {

/// A function on both sides; null where a side lacks it.
template <class Function>
struct Match {
  const Function* old_function = nullptr;
  const Function* new_function = nullptr;
};

/// In the order of the new profile, and then the functions that it lacks.
template <class Profile, class Function = decltype(Profile::functions)::value_type>
std::vector<Match<Function>> match_by_name(const Profile& old_profile, const Profile& new_profile) {
  std::vector<Match<Function>> matches;
  std::unordered_map<NameId, size_t> places;
  for (const Function& function : new_profile.functions) {
    places[function.name] = matches.size();
    matches.push_back({.new_function = &function});
  }
  for (const Function& function : old_profile.functions) {
    const auto known = places.find(function.name);
    (known != places.end() ? matches[known->second] : matches.emplace_back()).old_function =
        &function;
  }
  return matches;
}

/// `pair_counts(old_function, new_function, pair)` adds the counts of a function that both have.
template <class Function, class NameOf, class SamplesOf, class PairCounts>
Comparison compare_matches(const std::vector<Match<Function>>& matches, const NameOf& name_of,
                           const SamplesOf& samples_of, const PairCounts& pair_counts) {
  std::vector<FunctionPair> pairs(matches.size());
  for_each_index(matches.size(), 32, [&](size_t i) {
    const auto [old_function, new_function] = matches[i];
    FunctionPair& pair = pairs[i];
    pair = {.name = name_of(old_function != nullptr ? *old_function : *new_function),
            .in_old = old_function != nullptr,
            .in_new = new_function != nullptr};
    if (pair.in_old) pair.old_samples = samples_of(*old_function);
    if (pair.in_new) pair.new_samples = samples_of(*new_function);
    if (pair.in_old && pair.in_new) pair_counts(*old_function, *new_function, pair);
  });
  return Comparison(std::move(pairs));
}

}  // namespace profmill
