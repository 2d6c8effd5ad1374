#include "gcda/profile.h"

#include <algorithm>

#include "profile/heat_order.h"
#include "util/fail.h"

namespace profmill::gcda {

Measure measure_of(const ObjectFile& object) {
  Uint128 sum = 0;
  for (const Record& record : object.records) {
    if (record.kind != CounterKind::arcs) continue;
    for (const uint64_t count : record.counters) sum += count;
  }
  return {.samples = saturate(sum)};
}

uint64_t largest_arc_of(const ObjectFile& object) {
  uint64_t largest = 0;
  for (const Record& record : object.records) {
    if (record.kind == CounterKind::arcs)
      largest = std::max(largest, std::ranges::max(record.counters));
  }
  return largest;
}

uint64_t size_estimate(const ObjectFile& object) {
  return object.outline.sizes.size();
}

Label label_of(const ObjectFile& object, const NameTable& /*names*/) {
  return {object.name};
}

bool is_hotter(const ObjectFile& a, const ObjectFile& b, const NameTable& names) {
  return std::pair(measure_of(b).samples, names.text(a.name)) <
         std::pair(measure_of(a).samples, names.text(b.name));
}

void sort_hottest_first(Profile& profile) {
  sort_by_heat(
      profile.functions, *profile.names,
      [](const ObjectFile& object) { return measure_of(object).samples; },
      [](const ObjectFile& object) { return object.name; },
      [](const ObjectFile& a, const ObjectFile& b) {
        return a.account.first_source() < b.account.first_source();
      });
}

void check_valid(const Profile& profile) {
  for (const ObjectFile& object : profile.functions) {
    size_t placed = 0;
    for_each_record(object, [&](uint32_t, CounterKind kind, uint32_t size, const Record* record) {
      if (record == nullptr) return;
      ++placed;
      require_invariant(
          has_sites(kind) ? record->sites.back().index < size : record->counters.size() == size,
          "a record has the size that its outline gives");
    });
    require_invariant(placed == object.records.size(), "records are in the order of the outline");
  }
}

}  // namespace profmill::gcda
