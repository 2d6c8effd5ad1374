// An input as it was read. Most of its records are only added to others, so they are not given
// arrays of their own: all share a few long ones.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <boost/container/vector.hpp>

#include "instr/profile.h"
#include "util/prefetch.h"

namespace profmill::instr {

/// Unlike std::vector, it can grow without being zeroed first.
using Counters = boost::container::vector<uint64_t>;

/// A reader appends to the arrays, and calls `end_record` after each record.
class RecordList {
 public:
  Counters counters;
  std::vector<uint8_t> bitmaps;
  std::vector<uint32_t> site_sizes;
  std::vector<ValueCount> values;
  std::array<uint32_t, value_kinds> site_counts{};

  void reserve(size_t records) {
    heads_.reserve(records + 1);
    keys_.reserve(records);
  }

  void end_record(NameId name, uint64_t hash) {
    const Head& before = heads_.back();
    uint64_t any_count = 0;
    for (size_t i = before.counters_end; i < counters.size(); ++i) any_count |= counters[i];
    keys_.push_back({name, any_count == 0 && bitmaps.size() == before.bitmaps_end &&
                               values.size() == before.values_end});
    heads_.push_back({std::exchange(site_counts, {}), hash, counters.size(), bitmaps.size(),
                      site_sizes.size(), values.size()});
  }

  size_t size() const { return keys_.size(); }
  NameId name(size_t i) const { return keys_[i].name; }

  /// Whether the record has counted nothing.
  bool is_idle(size_t i) const { return keys_[i].is_idle; }

  void prefetch_head(size_t i) const { prefetch(&heads_[i], 2 * sizeof(Head)); }

  RecordView operator[](size_t i) const {
    const Head& before = heads_[i];
    const Head& own = heads_[i + 1];
    const auto slice = [&](const auto& array, size_t Head::* end) {
      return std::span(array.data() + before.*end, own.*end - before.*end);
    };
    return {
        own.hash,        slice(counters, &Head::counters_end), slice(bitmaps, &Head::bitmaps_end),
        own.site_counts, slice(site_sizes, &Head::sites_end),  slice(values, &Head::values_end)};
  }

 private:
  struct Key {
    NameId name = NameId::empty;
    bool is_idle = false;
  };

  struct Head {
    std::array<uint32_t, value_kinds> site_counts{};
    uint64_t hash = 0;
    size_t counters_end = 0;
    size_t bitmaps_end = 0;
    size_t sites_end = 0;
    size_t values_end = 0;
  };

  std::vector<Key> keys_;
  /// After one that stands for the start of the arrays.
  std::vector<Head> heads_ = std::vector<Head>(1);
};

struct Dump {
  Properties properties;
  /// In file order. Names and hashes may repeat.
  std::vector<RecordList> lists;
};

}  // namespace profmill::instr
