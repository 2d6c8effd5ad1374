#include "instr/model/profile.h"

#include <functional>
#include <numeric>
#include <unordered_set>

#include "profile/heat_order.h"
#include "util/fail.h"

namespace profmill::instr {

namespace {

template <class SamplesOf>
void sort_by(Profile& profile, const SamplesOf& samples_of) {
  sort_by_heat(profile.functions, *profile.names, samples_of, std::mem_fn(&Function::name),
               [](const Function&, const Function&) { return false; });
}

}  // namespace

Measure measure_of(const Function& function) {
  Measure sum;
  for (const Record& record : function.records) {
    const Measure one = measure_of(view_of(record));
    sum = {saturating_add(sum.samples, one.samples), sum.call_targets + one.call_targets,
           saturating_add(sum.calls, one.calls)};
  }
  return sum;
}

uint64_t size_estimate(const Function& function) {
  uint64_t words = 16;  // a typical name, and the fixed fields
  for (const Record& record : function.records)
    words += record.counters.size() + record.bitmap.size() + 2 * record.values.size();
  return words;
}

void check_valid(const Profile& profile) {
  std::unordered_set<NameId> names;
  for (const Function& function : profile.functions) {
    require_invariant(names.insert(function.name).second, "no two functions have one name");
    require_invariant(!function.records.empty() &&
                          std::ranges::adjacent_find(function.records, std::greater_equal(),
                                                     &Record::hash) == function.records.end(),
                      "a function has records, by rising hash");
    for (const Record& record : function.records) {
      const auto sum_of = [](const auto& sizes) {
        return std::accumulate(sizes.begin(), sizes.end(), size_t{0});
      };
      require_invariant(!record.counters.empty(), "a record has counters");
      require_invariant(sum_of(record.site_counts) == record.site_sizes.size() &&
                            sum_of(record.site_sizes) == record.values.size(),
                        "the sites account for the values");
      record.for_each_site([](ValueKind, std::span<const ValueCount> site) {
        require_invariant(site.size() <= max_site_size &&
                              std::ranges::is_sorted(site, std::greater(), &ValueCount::count),
                          "a site has at most 255 values, by falling count");
      });
    }
  }
}

void sort_hottest_first(Profile& profile) {
  for_each_item(profile.functions,
                [](Function& function) { function.account.set_measure(measure_of(function)); });
  sort_by(profile, [](const Function& function) { return function.account.measure.samples; });
}

void sort_by_name(Profile& profile) {
  sort_by(profile, [](const Function&) { return uint64_t{0}; });
}

std::vector<NameId> used_names(const Profile& profile) {
  std::vector<NameId> names(profile.functions.size());
  std::ranges::transform(profile.functions, names.begin(), &Function::name);
  return names;
}

}  // namespace profmill::instr
