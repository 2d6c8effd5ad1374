#include "instr/profile.h"

#include <functional>

#include "profile/heat_order.h"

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
