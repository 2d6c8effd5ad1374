#include "instr/profile.h"

#include "profile/heat_order.h"

namespace profmill::instr {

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
  sort_by_heat(
      profile.functions, [](const Function& function) { return measure_of(function).samples; },
      [&](const Function& a, const Function& b) { return profile.names->less(a.name, b.name); });
}

std::vector<NameId> used_names(const Profile& profile) {
  std::vector<NameId> names(profile.functions.size());
  std::ranges::transform(profile.functions, names.begin(), &Function::name);
  return names;
}

}  // namespace profmill::instr
