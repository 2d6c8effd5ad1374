#include "gcda/adding.h"

#include <algorithm>
#include <unordered_map>

namespace profmill::gcda {
namespace {

enum class Rule : uint8_t { sum, bitwise_or, earliest };

constexpr Rule rule_for(CounterKind kind) {
  if (kind == CounterKind::time_profiler) return Rule::earliest;
  return kind >= CounterKind::ior ? Rule::bitwise_or : Rule::sum;
}

uint64_t limited(uint64_t count, bool& saturated) {
  saturated |= count > largest_count;
  return std::min(count, largest_count);
}

void add_count(uint64_t& ours, uint64_t theirs, bool& saturated) {
  ours = limited(saturating_add(ours, theirs), saturated);
}

/// Both lists rise by `key`. Calls `add` on the items that both have, and moves the others over.
template <class Item, class Key, class Add>
void merge_sorted(std::vector<Item>& ours, std::vector<Item>& theirs, const Key& key,
                  const Add& add) {
  const size_t known = ours.size();
  size_t place = 0;
  for (Item& item : theirs) {
    while (place < known && key(ours[place]) < key(item)) ++place;
    if (place < known && key(ours[place]) == key(item)) {
      add(ours[place], item);
    } else {
      ours.push_back(std::move(item));
    }
  }
  std::ranges::inplace_merge(ours, ours.begin() + static_cast<std::ptrdiff_t>(known), {}, key);
}

/// GCC 9 keeps one value: where two differ, the one with the larger lead stays, less the other's.
void outvote(Site& ours, const Site& theirs) {
  const auto [our_value, our_lead] = *ours.counts.begin();
  const auto [their_value, their_lead] = *theirs.counts.begin();
  ours.counts = {their_lead > our_lead ? std::pair(their_value, their_lead - our_lead)
                                       : std::pair(our_value, our_lead - their_lead)};
}

void add_site(Site& ours, const Site& theirs, Version version, bool& saturated) {
  add_count(ours.total, theirs.total, saturated);
  ours.is_cut |= theirs.is_cut;
  if (version.values_per_site() == 1 && !ours.counts.contains(theirs.counts.begin()->first))
    return outvote(ours, theirs);
  for (const auto& [value, count] : theirs.counts) add_count(ours.counts[value], count, saturated);
}

void add_record(Record& ours, Record& theirs, Version version, bool& saturated) {
  merge_sorted(
      ours.sites, theirs.sites, [](const Site& site) { return site.index; },
      [&](Site& known, const Site& site) { add_site(known, site, version, saturated); });
  const Rule rule = rule_for(ours.kind);
  for (size_t i = 0; i < ours.counters.size(); ++i) {
    uint64_t& counter = ours.counters[i];
    const uint64_t other = theirs.counters[i];
    if (rule == Rule::sum) {
      add_count(counter, other, saturated);
    } else if (rule == Rule::bitwise_or) {
      counter |= other;
    } else if (other != 0 && (counter == 0 || other < counter)) {
      counter = other;
    }
  }
}

}  // namespace

void add(ObjectFile& ours, ObjectFile theirs) {
  Incidents& incidents = ours.account.incidents;
  ours.account.absorb(theirs.account);
  incidents.add(theirs.account.incidents);
  ours.is_rounded |= theirs.is_rounded;
  ours.summary = {saturating_add(ours.summary.runs, theirs.summary.runs),
                  saturating_add(ours.summary.sum_max, theirs.summary.sum_max)};
  merge_sorted(
      ours.records, theirs.records,
      [](const Record& record) { return std::pair(record.function, record.kind); },
      [&](Record& known, Record& record) {
        add_record(known, record, ours.outline.version, incidents.saturated);
      });
}

void scale_counts(ObjectFile& object, const Scale& scale) {
  if (scale.numerator == scale.denominator) return;
  bool& saturated = object.account.incidents.saturated;
  const auto apply = [&](uint64_t& count) { count = limited(scale(count, saturated), saturated); };
  object.is_rounded |= scale.numerator % scale.denominator != 0;
  apply(object.summary.runs);
  apply(object.summary.sum_max);
  for (Record& record : object.records) {
    if (rule_for(record.kind) != Rule::sum) continue;
    std::ranges::for_each(record.counters, apply);
    for (Site& site : record.sites) {
      apply(site.total);
      uint64_t sum = 0;
      for (auto& [value, count] : site.counts) {
        apply(count);
        sum = saturating_add(sum, count);
      }
      // Counts that were rounded up must not exceed their total, which GCC takes for damage.
      if (object.is_rounded) site.total = std::clamp(sum, site.total, largest_count);
    }
  }
}

void join_repeats(Profile& profile) {
  std::vector<ObjectFile> all = std::exchange(profile.functions, {});
  std::ranges::stable_sort(all, {},
                           [](const ObjectFile& object) { return object.account.first_input; });
  std::unordered_map<NameId, size_t> places;
  for (ObjectFile& object : all) {
    if (const auto [place, is_new] = places.try_emplace(object.name, places.size()); is_new) {
      profile.functions.push_back(std::move(object));
    } else {
      add(profile.functions[place->second], std::move(object));
    }
  }
  sort_hottest_first(profile);
}

bool depends_on_order(const ObjectFile& object) {
  return object.outline.version.values_per_site() == 1 &&
         std::ranges::any_of(object.records, has_sites, &Record::kind);
}

uint64_t cut_sites(ObjectFile& object) {
  const size_t room = object.outline.version.values_per_site();
  uint64_t dropped = 0;
  for (Record& record : object.records) {
    for (Site& site : record.sites) {
      if (site.counts.size() <= room) continue;
      std::vector<std::pair<uint64_t, uint64_t>> values = by_frequency(site);
      dropped += values.size() - room;
      values.resize(room);
      site.counts = {values.begin(), values.end()};
      site.is_cut = true;
    }
  }
  return dropped;
}

std::vector<std::pair<uint64_t, uint64_t>> by_frequency(const Site& site) {
  std::vector<std::pair<uint64_t, uint64_t>> values(site.counts.begin(), site.counts.end());
  std::ranges::sort(values, {}, [](const auto& value) {
    return std::pair(~value.second, static_cast<int64_t>(value.first));
  });
  return values;
}

}  // namespace profmill::gcda
