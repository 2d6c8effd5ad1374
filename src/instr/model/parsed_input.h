// An input as it was read. Most of its records are only added to others, so they are not given
// arrays of their own: all share a few long ones.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <boost/container/vector.hpp>

#include "instr/model/profile.h"

namespace profmill::instr {

/// Unlike std::vector, it can grow without being zeroed first.
using Counters = boost::container::vector<uint64_t>;

/// Most functions are idle in most inputs: they count nothing. Such a record keeps no arrays, and
/// this is all of it.
struct Outline {
  uint64_t hash = 0;
  /// How many counters it has, if it is idle; else 0.
  uint32_t idle_counters = 0;
  std::array<uint32_t, value_kinds> site_counts{};

  bool is_idle() const { return idle_counters != 0; }
  bool operator==(const Outline&) const = default;
};

/// A reader appends to the arrays, and calls `end_record` after each record.
class RecordList {
 public:
  Counters counters;
  std::vector<uint8_t> bitmaps;
  std::vector<uint32_t> site_sizes;
  std::vector<ValueCount> values;
  std::array<uint32_t, value_kinds> site_counts{};

  void reserve(size_t records) { heads_.reserve(records); }

  void end_record(NameId name, uint64_t hash) {
    const Ends before = ends_.back();
    const size_t counter_count = counters.size() - before.counters;
    uint64_t any_count = 0;
    uint64_t sum = 0;
    for (size_t i = before.counters; i < counters.size(); ++i) {
      any_count |= counters[i];
      sum += counters[i];
    }
    // Only counts as large as these can make the sum wrap, or mark a pseudo record.
    if (Uint128{any_count} * counter_count > max_counter) [[unlikely]]
      sum = measure_of(RecordView{.counters = {&counters[before.counters], counter_count}}).samples;
    samples_ = saturating_add(samples_, sum);
    Head& head = heads_.emplace_back(Head{name, 0, {hash, 0, std::exchange(site_counts, {})}});
    if (any_count == 0 && bitmaps.size() == before.bitmaps && values.size() == before.values &&
        counter_count + site_sizes.size() - before.sites <= longest_idle) {
      head.outline.idle_counters = static_cast<uint32_t>(counter_count);
      counters.resize(before.counters);
      site_sizes.resize(before.sites);
    } else {
      head.arrays = static_cast<uint32_t>(ends_.size());
      ends_.push_back({counters.size(), bitmaps.size(), site_sizes.size(), values.size()});
    }
  }

  size_t size() const { return heads_.size(); }
  uint64_t samples() const { return samples_; }
  NameId name(size_t i) const { return heads_[i].name; }
  void rename(size_t i, NameId name) { heads_[i].name = name; }
  const Outline& outline(size_t i) const { return heads_[i].outline; }

  RecordView operator[](size_t i) const {
    const auto& [hash, idle_counters, sites] = outline(i);
    if (outline(i).is_idle()) {
      return {hash,
              zeros<uint64_t>(idle_counters),
              {},
              sites,
              zeros<uint32_t>(sites[0] + sites[1] + sites[2]),
              {}};
    }
    const Ends& before = ends_[heads_[i].arrays - 1];
    const Ends& own = ends_[heads_[i].arrays];
    const auto slice = [&](const auto& array, size_t Ends::* end) {
      return std::span(array.data() + before.*end, own.*end - before.*end);
    };
    return {hash,  slice(counters, &Ends::counters), slice(bitmaps, &Ends::bitmaps),
            sites, slice(site_sizes, &Ends::sites),  slice(values, &Ends::values)};
  }

 private:
  struct Head {
    NameId name = NameId::empty;
    /// Its place in `ends_`, unless it is idle.
    uint32_t arrays = 0;
    Outline outline;
  };

  struct Ends {
    size_t counters = 0;
    size_t bitmaps = 0;
    size_t sites = 0;
    size_t values = 0;
  };

  static constexpr size_t longest_idle = 1024;

  template <class Number>
  static std::span<const Number> zeros(size_t count) {
    static constexpr std::array<Number, longest_idle> all{};
    return std::span(all).first(count);
  }

  uint64_t samples_ = 0;
  std::vector<Head> heads_;
  /// After one that stands for the start of the arrays.
  std::vector<Ends> ends_ = std::vector<Ends>(1);
};

struct ParsedInput {
  Properties properties;
  /// In file order. Names and hashes may repeat.
  std::vector<RecordList> lists;
  std::vector<Trace> traces;
  /// In file order too, and with repeats.
  std::vector<std::string> listed_binary_ids;
  /// The names that text spells out for values and traces, whether or not they have records.
  std::vector<NameId> spelt_names;

  /// The name of each record.
  std::vector<NameId> record_names() const {
    std::vector<NameId> names;
    for (const RecordList& records : lists) {
      for (size_t i = 0; i < records.size(); ++i) names.push_back(records.name(i));
    }
    return names;
  }
};

}  // namespace profmill::instr
