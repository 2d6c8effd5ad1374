// The model of an instrumentation profile, which every format reads into and writes from.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "instr/model/properties.h"
#include "ledger/account.h"
#include "names/name_table.h"
#include "util/counts.h"
#include "util/memory.h"
#include "util/parallel.h"

namespace profmill::instr {

/// The two largest values, as a first counter, mark a function as hot or warm without counts.
inline constexpr uint64_t pseudo_hot = max_count;
inline constexpr uint64_t pseudo_warm = max_count - 1;
inline constexpr uint64_t max_counter = max_count - 2;

/// The values of the first and last kind are MD5 hashes of names, or 0 for unknown.
enum ValueKind : uint8_t { call_target, memory_size, vtable };
inline constexpr size_t value_kinds = 3;

/// A site's size is stored in one byte.
inline constexpr size_t max_site_size = 255;

struct ValueCount {
  uint64_t value = 0;
  uint64_t count = 0;
};

/// The counts of one version of a function. Its arrays are vectors or spans.
template <template <class> class Array>
struct BasicRecord {
  /// Of the function's control flow.
  uint64_t hash = 0;
  /// At least one.
  Array<uint64_t> counters;
  /// For MC/DC coverage.
  Array<uint8_t> bitmap;
  /// How many sites each kind has; the size of each site, kind by kind; and all their values.
  std::array<uint32_t, value_kinds> site_counts{};
  Array<uint32_t> site_sizes;
  Array<ValueCount> values;

  bool is_pseudo() const { return counters[0] > max_counter; }
  bool is_context_sensitive() const { return (hash >> 60 & 1) != 0; }

  /// Calls `visit(kind, values)` for each site.
  template <class Visit>
  void for_each_site(const Visit& visit) const {
    size_t site = 0;
    std::span<const ValueCount> rest = values;
    for (const ValueKind kind : {call_target, memory_size, vtable}) {
      for (uint32_t i = 0; i < site_counts[kind]; ++i, ++site) {
        visit(kind, rest.first(site_sizes[site]));
        rest = rest.subspan(site_sizes[site]);
      }
    }
  }
};

template <class Item>
using Owned = std::vector<Item>;
template <class Item>
using Borrowed = std::span<const Item>;

/// Each site's values are by falling count.
using Record = BasicRecord<Owned>;
using RecordView = BasicRecord<Borrowed>;

inline RecordView view_of(const Record& record) {
  return {record.hash,        record.counters,   record.bitmap,
          record.site_counts, record.site_sizes, record.values};
}

/// A pseudo record has no samples.
inline Measure measure_of(const RecordView& record) {
  Uint128 samples = 0;
  for (const uint64_t counter : record.counters) samples += counter;
  Measure measure{.samples = record.is_pseudo() ? 0 : saturate(samples)};
  if (record.values.empty()) return measure;
  for (const uint32_t size : record.site_sizes.first(record.site_counts[call_target]))
    measure.call_targets += size;
  for (const ValueCount& target : record.values.first(measure.call_targets))
    measure.calls = saturating_add(measure.calls, target.count);
  return measure;
}

/// All records of one name.
struct Function {
  NameId name = NameId::empty;
  /// By rising hash.
  SmallVector<Record, 1> records;
  Account account;
};

static_assert(std::is_nothrow_move_constructible_v<Function>);

/// The first of two steps, since the records say where the counters are.
inline void prefetch_pointers(const Function& function) {
  prefetch(function.records.data(), function.records.size() * sizeof(Record), 1024);
}

inline void prefetch_contents(const Function& function) {
  for (const Record& record : function.records)
    prefetch(record.counters.data(), 8 * record.counters.size());
}

/// Its samples are the sum of its counters.
Measure measure_of(const Function& function);
uint64_t size_estimate(const Function& function);

inline Label label_of(const Function& function, const NameTable& /*names*/) {
  return {function.name};
}

/// The functions of one run, in the order of their first calls.
struct Trace {
  uint64_t weight = 1;
  /// A function that has no record is known only by its hash.
  std::vector<NameId> functions;
  /// Its input's position and its own within that; and its lot. See traces.h.
  uint64_t position = 0;
  double lot = 0;
};

struct Profile {
  std::shared_ptr<NameTable> names;
  std::vector<Function> functions;
  Properties properties;
  std::vector<Trace> traces;
};

inline bool has_data_beside_functions(const Profile& profile) {
  return !profile.properties.memprof.empty();
}

/// Throws std::logic_error unless the records are as described here, and no two functions have one
/// name.
void check_valid(const Profile& profile);

/// By falling samples, then name. The accounts must be settled.
inline bool is_hotter(const Function& a, const Function& b, const NameTable& names) {
  const auto [ours, theirs] = std::pair(a.account.measure.samples, b.account.measure.samples);
  return ours != theirs ? ours > theirs : names.less(a.name, b.name);
}
void sort_hottest_first(Profile& profile);
void sort_by_name(Profile& profile);

/// The names of the functions, in no order. Call targets are only hashes.
std::vector<NameId> used_names(const Profile& profile);

inline constexpr size_t counters_per_task = 16384;

template <class Predicate>
bool any_record(const Profile& profile, const Predicate& holds) {
  std::atomic<bool> found = false;
  for_each_index(profile.functions.size(), 1024, [&](size_t i) {
    if (!found && std::ranges::any_of(profile.functions[i].records, holds)) found = true;
  });
  return found;
}

}  // namespace profmill::instr
