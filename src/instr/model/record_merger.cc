#include "instr/model/record_merger.h"

#include <algorithm>
#include <functional>
#include <unordered_map>

#include <boost/sort/insert_sort/insert_sort.hpp>

namespace profmill::instr {
namespace {

/// Nearly all sites are tiny, and std::stable_sort would allocate for each.
template <class Less>
void sort_site(std::span<ValueCount> site, const Less& less) {
  if (site.size() <= 32) return boost::sort::insert_sort(site.begin(), site.end(), less);
  std::ranges::stable_sort(site, less);
}

void add_counters(std::span<uint64_t> into, std::span<const uint64_t> from, uint64_t weight,
                  bool& saturated) {
  // Without a branch per counter, this is vectorised; it holds for all but freak inputs.
  uint64_t all_bits = 0;
  for (size_t i = 0; i < into.size(); ++i) all_bits |= into[i] | from[i];
  if (weight == 1 && all_bits >> 62 == 0) {
    for (size_t i = 0; i < into.size(); ++i) into[i] += from[i];
    return;
  }
  for (size_t i = 0; i < into.size(); ++i) {
    const Uint128 sum = into[i] + Uint128{from[i]} * weight;
    saturated |= sum > max_counter;
    into[i] = sum > max_counter ? max_counter : static_cast<uint64_t>(sum);
  }
}

/// Unknown targets pair up by their place, which storing a site changes unless they are by falling
/// count.
bool has_unsorted_unknowns(std::span<const ValueCount> site) {
  uint64_t last = max_count;
  return std::ranges::any_of(site, [&](const ValueCount& item) {
    return item.value == 0 && item.count > std::exchange(last, item.count);
  });
}

/// Hands out a record's sites one by one.
class SiteCursor {
 public:
  explicit SiteCursor(const RecordView& record)
      : sizes_(record.site_sizes), values_(record.values) {}

  std::span<const ValueCount> next() {
    const std::span<const ValueCount> site = values_.first(sizes_.front());
    sizes_ = sizes_.subspan(1);
    values_ = values_.subspan(site.size());
    return site;
  }

 private:
  std::span<const uint32_t> sizes_;
  std::span<const ValueCount> values_;
};

}  // namespace

bool RecordMerger::add(Function& function, const RecordView& record, const Measure& measure,
                       uint64_t weight) {
  function.account.is_measured = false;
  Incidents& incidents = function.account.incidents;
  const auto known = std::ranges::lower_bound(function.records, record.hash, {}, &Record::hash);
  if (known == function.records.end() || known->hash != record.hash) {
    function.records.insert(known, copy_of(record, weight, incidents));
    return true;
  }
  if (known->counters.size() != record.counters.size() ||
      known->is_pseudo() != record.is_pseudo()) {
    incidents.add_conflict(saturate(Uint128{measure.samples} * weight));
    return false;
  }
  if (record.is_pseudo()) {
    known->counters[0] = std::max(known->counters[0], record.counters[0]);
    return true;
  }
  // Most functions do not run in most profiles.
  if (measure.samples != 0)
    add_counters(known->counters, record.counters, weight, incidents.saturated);
  if (known->bitmap.size() != record.bitmap.size()) {
    incidents.add_conflict(0);
    return true;
  }
  std::ranges::transform(known->bitmap, record.bitmap, known->bitmap.begin(),
                         [](uint8_t ours, uint8_t theirs) -> uint8_t { return ours | theirs; });
  if (known->site_counts != record.site_counts) incidents.add_conflict(0);
  if (!known->values.empty() || !record.values.empty())
    merge_values(*known, record, weight, incidents);
  return true;
}

void RecordMerger::add(Function& function, const Function& from) {
  function.account.incidents.add(from.account.incidents);
  size_t left_out = 0;
  Measure lost;
  add_by_rising_hash(function, from.records, std::mem_fn(&Record::hash), [&](const Record& record) {
    const Measure measure = measure_of(view_of(record));
    if (add(function, view_of(record), measure, 1)) return;
    ++left_out;
    lost = {.samples = saturating_add(lost.samples, measure.samples),
            .calls = saturating_add(lost.calls, measure.calls)};
  });
  if (left_out == 0) return function.account.absorb(from.account);
  if (left_out == from.records.size()) return function.account.reject(from.account);
  Account rest = from.account;
  rest.drop(lost);
  function.account.absorb(rest);
}

Record RecordMerger::copy_of(const RecordView& record, uint64_t weight, Incidents& incidents) {
  Record copy{record.hash,
              {record.counters.begin(), record.counters.end()},
              {record.bitmap.begin(), record.bitmap.end()},
              record.site_counts};
  if (weight != 1) add_counters(copy.counters, record.counters, weight - 1, incidents.saturated);
  site_sizes_.clear();
  values_.clear();
  record.for_each_site([&](ValueKind, std::span<const ValueCount> site) {
    const size_t start = values_.size();
    incidents.order_matters |= has_unsorted_unknowns(site) || site.size() > max_site_size;
    for (const auto& [value, count] : site)
      values_.push_back({value, saturating_multiply(count, weight, incidents.saturated)});
    end_site(start, incidents);
  });
  copy.site_sizes = site_sizes_;
  copy.values = values_;
  return copy;
}

void RecordMerger::merge_values(Record& into, const RecordView& from, uint64_t weight,
                                Incidents& incidents) {
  site_sizes_.clear();
  values_.clear();
  SiteCursor ours(view_of(into));
  SiteCursor theirs(from);
  for (size_t kind = 0; kind < value_kinds; ++kind) {
    // Where the numbers of sites differ, the earlier sites stay as they are.
    const bool fits = into.site_counts[kind] == from.site_counts[kind];
    for (uint32_t i = 0; i < into.site_counts[kind]; ++i) {
      const size_t start = values_.size();
      if (fits) {
        add_site(ours.next(), theirs.next(), weight, incidents);
      } else {
        std::ranges::copy(ours.next(), std::back_inserter(values_));
      }
      end_site(start, incidents);
    }
    for (uint32_t i = 0; !fits && i < from.site_counts[kind]; ++i) theirs.next();
  }
  into.site_sizes = site_sizes_;
  into.values = values_;
}

/// Equal values pair up one to one, since a site may hold "unknown" several times.
void RecordMerger::add_site(std::span<const ValueCount> ours, std::span<const ValueCount> theirs,
                            uint64_t weight, Incidents& incidents) {
  const auto by_value = [](const ValueCount& a, const ValueCount& b) { return a.value < b.value; };
  incidents.order_matters |= has_unsorted_unknowns(theirs);
  const size_t start = values_.size();
  ours_.assign(ours.begin(), ours.end());
  theirs_.assign(theirs.begin(), theirs.end());
  sort_site(ours_, by_value);
  sort_site(theirs_, by_value);
  auto next = ours_.begin();
  for (const auto& [value, count] : theirs_) {
    while (next != ours_.end() && next->value < value) values_.push_back(*next++);
    const uint64_t earlier = next != ours_.end() && next->value == value ? (next++)->count : 0;
    values_.push_back(
        {value, saturating_add(earlier, saturating_multiply(count, weight, incidents.saturated),
                               incidents.saturated)});
  }
  values_.insert(values_.end(), next, ours_.end());
  incidents.order_matters |= values_.size() - start > max_site_size;
}

void RecordMerger::end_site(size_t start, Incidents& incidents) {
  sort_site(std::span(values_).subspan(start),
            [](const ValueCount& a, const ValueCount& b) { return a.count > b.count; });
  const size_t size = std::min(values_.size() - start, max_site_size);
  incidents.values_cut += static_cast<uint32_t>(values_.size() - start - size);
  values_.resize(start + size);
  site_sizes_.push_back(static_cast<uint32_t>(size));
}

void join_repeats(Profile& profile) {
  std::ranges::stable_sort(profile.functions, {},
                           [](const Function& function) { return function.account.first_input; });
  RecordMerger merger;
  std::vector<Function> joined;
  std::unordered_map<NameId, size_t> places;
  for (Function& function : profile.functions) {
    const auto [place, is_new] = places.emplace(function.name, joined.size());
    if (is_new) {
      joined.push_back(std::move(function));
      continue;
    }
    merger.add(joined[place->second], function);
  }
  profile.functions = std::move(joined);
  sort_hottest_first(profile);
}

}  // namespace profmill::instr
