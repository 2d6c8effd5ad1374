#include "sample/function_set.h"

#include <algorithm>
#include <utility>

#include <boost/container_hash/hash.hpp>

#include "util/counts.h"

namespace profmill::sample {

size_t key_hash(NameId name, std::span<const Frame> callers) {
  size_t hash = index_of(name);
  for (const Frame& caller : callers) {
    boost::hash_combine(hash, index_of(caller.name));
    boost::hash_combine(hash, caller.call.line());
    boost::hash_combine(hash, caller.call.discriminator());
  }
  return hash;
}

Function* FunctionSet::find(NameId name, std::span<const Frame> callers) {
  for (auto [match, end] = index_by_hash_.equal_range(key_hash(name, callers)); match != end;
       ++match) {
    Function& known = functions_[match->second];
    if (known.has_key(name, callers)) return &known;
  }
  return nullptr;
}

void FunctionSet::add(Function function) {
  Function* const known = find(function);
  if (known == nullptr) {
    index_by_hash_.emplace(key_hash(function.name(), function.callers), functions_.size());
    functions_.push_back(std::move(function));
    return;
  }
  Incidents& incidents = known->account.incidents;
  incidents.add(function.account.incidents);
  if (!merger_.add(known->tree, 0, function.root(), incidents)) return;
  known->head = saturating_add(known->head, function.head, incidents.saturated);
  if (function.timestamp != 0 && (known->timestamp == 0 || function.timestamp < known->timestamp)) {
    known->timestamp = function.timestamp;
  }
  known->account.absorb(function.account);
}

std::vector<Function> FunctionSet::take() && {
  return std::move(functions_);
}

void combine_repeats(Profile& profile, MergeRule rule) {
  const auto first_input = [](const Function& function) { return function.account.first_input; };
  if (!std::ranges::is_sorted(profile.functions, {}, first_input)) {
    std::ranges::stable_sort(profile.functions, {}, first_input);
  }
  FunctionSet set(*profile.names, rule);
  for (Function& function : profile.functions) set.add(std::move(function));
  profile.functions = std::move(set).take();
}

void join_sources(Profile& profile) {
  combine_repeats(profile, MergeRule::inputs);
  sort_hottest_first(profile);
}

}  // namespace profmill::sample
