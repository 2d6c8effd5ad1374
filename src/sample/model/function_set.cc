#include "sample/model/function_set.h"

#include <algorithm>
#include <utility>

#include <boost/container_hash/hash.hpp>

#include "util/counts.h"
#include "util/memory.h"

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

size_t FunctionSet::home_of(NameId name, std::span<const Frame> callers) const {
  // A lane's hashes agree in their low bits.
  return spread(key_hash(name, callers), 32) & (slots_.size() - 1);
}

FunctionSet::Slot& FunctionSet::slot_of(NameId name, std::span<const Frame> callers) {
  for (size_t probe = home_of(name, callers);; ++probe) {
    Slot& slot = slots_[probe & (slots_.size() - 1)];
    if (slot.place == 0 ||
        (slot.name == name && std::ranges::equal(functions_[slot.place - 1].callers, callers)))
      return slot;
  }
}

Function* FunctionSet::find(NameId name, std::span<const Frame> callers) {
  const Slot& slot = slot_of(name, callers);
  add_waiting(slot.place);
  return slot.place == 0 ? nullptr : &functions_[slot.place - 1];
}

/// Merging waits mostly for memory, so the functions a few steps ahead are fetched stage by stage.
void FunctionSet::add_all(std::span<Function> from, std::span<const size_t> indexes) {
  const auto ahead = [&](size_t i) -> Function& {
    return from[indexes[std::min(i, indexes.size() - 1)]];
  };
  const auto likely_match = [&](const Function& function) {
    const Slot& slot = slots_[home_of(function.name(), function.callers)];
    return slot.place == 0 ? nullptr : &functions_[slot.place - 1];
  };
  for (size_t i = 0; i < indexes.size(); ++i) {
    prefetch(&ahead(i + 10), sizeof(Function));
    prefetch_contents(ahead(i + 8));
    prefetch(&slots_[home_of(ahead(i + 6).name(), ahead(i + 6).callers)], sizeof(Slot));
    prefetch(likely_match(ahead(i + 4)), sizeof(Function));
    if (const Function* const known = likely_match(ahead(i + 2))) prefetch_contents(*known);
    add(std::move(ahead(i)));
  }
}

void FunctionSet::add(Function function) {
  Slot& slot = slot_of(function.name(), function.callers);
  if (slot.place == 0) {
    slot = {function.name(), static_cast<uint32_t>(functions_.size() + 1)};
    functions_.push_back(std::move(function));
    if (2 * functions_.size() <= slots_.size()) return;
    for (const Slot& old : std::exchange(slots_, std::vector<Slot>(4 * slots_.size()))) {
      if (old.place != 0) slot_of(old.name, functions_[old.place - 1].callers) = old;
    }
    return;
  }
  Function& known = functions_[slot.place - 1];
  if (!can_wait(known, function)) [[likely]] {
    add_waiting(slot.place);
    return add_to(known, std::move(function));
  }
  std::vector<Function>& sums = waiting_[slot.place];
  for (; !sums.empty() && sums.back().tree.size() <= 2 * function.tree.size(); sums.pop_back()) {
    add_to(sums.back(), std::move(function));
    function = std::move(sums.back());
  }
  sums.push_back(std::move(function));
}

/// Only where nothing can conflict does it not matter which functions are added first.
bool FunctionSet::can_wait(const Function& known, const Function& function) const {
  constexpr size_t small_enough = 256;
  constexpr size_t huge = 4096;
  if (known.tree.size() < std::max(huge, small_enough * function.tree.size())) return false;
  if (function.account.incidents.conflicts.records > 0) return false;
  return !merger_.expects_checksums() ||
         (std::ranges::count(function.tree, EntryKind::function, &Entry::kind) == 1 &&
          metadata(known.root(), EntryKind::checksum) ==
              metadata(function.root(), EntryKind::checksum));
}

void FunctionSet::add_waiting(uint32_t place) {
  if (waiting_.empty()) return;
  if (auto sums = waiting_.extract(place)) {
    for (Function& sum : sums.mapped()) add_to(functions_[place - 1], std::move(sum));
  }
}

std::span<Function> FunctionSet::functions() {
  while (!waiting_.empty()) add_waiting(waiting_.begin()->first);
  return functions_;
}

void FunctionSet::add_to(Function& known, Function function) {
  Incidents& incidents = known.account.incidents;
  incidents.add(function.account.incidents);
  const Conflicts before_adding = incidents.conflicts;
  if (!merger_.add(known.tree, 0, function.root(), incidents)) {
    // What it lost earlier has been counted, and is still in its total.
    incidents.conflicts.samples -= std::min(function.account.unbacked, function.samples());
    return known.account.reject(function.account);
  }
  if (incidents.conflicts.records != before_adding.records)
    function.account.drop_inlinees(incidents.conflicts.samples - before_adding.samples,
                                   function.samples());
  known.head = saturating_add(known.head, function.head, incidents.saturated);
  if (function.timestamp != 0 && (known.timestamp == 0 || function.timestamp < known.timestamp)) {
    known.timestamp = function.timestamp;
  }
  known.account.absorb(function.account);
  // Keeping the measure up here spares a walk over the whole result, when it has left the cache.
  const Measure& before = known.account.measure;
  known.account.measure = {known.samples(), before.call_targets + merger_.new_targets(),
                           saturating_add(before.calls, function.account.measure.calls)};
  known.account.is_measured &= function.account.is_measured && incidents.conflicts.records == 0;
}

std::vector<Function> FunctionSet::take() && {
  functions();
  return std::move(functions_);
}

void add_up_repeats(Profile& profile, MergeRule rule) {
  // Nearly always there are none, and without contexts a bitmap of names shows that.
  std::vector<bool> seen(profile.names->size());
  const auto is_first_of_its_name = [&](const Function& function) {
    const bool is_first = !seen[index_of(function.name())];
    seen[index_of(function.name())] = true;
    return is_first;
  };
  if (std::ranges::all_of(profile.functions, is_first_of_its_name)) return;

  const auto first_input = [](const Function& function) { return function.account.first_input; };
  if (!std::ranges::is_sorted(profile.functions, {}, first_input)) {
    std::ranges::stable_sort(profile.functions, {}, first_input);
  }
  FunctionSet set(*profile.names, rule);
  for (Function& function : profile.functions) set.add(std::move(function));
  profile.functions = std::move(set).take();
}

void join_repeats(Profile& profile) {
  add_up_repeats(profile, MergeRule::inputs);
  sort_hottest_first(profile);
}

}  // namespace profmill::sample
