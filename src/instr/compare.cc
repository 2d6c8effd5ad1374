#include "instr/compare.h"

#include <algorithm>
#include <unordered_map>

namespace profmill::instr {
namespace {

const Record* partner_of(const Record& record, const Function& other) {
  const auto found = std::ranges::find(other.records, record.hash, &Record::hash);
  const bool fits = found != other.records.end() &&
                    found->counters.size() == record.counters.size() && !found->is_pseudo() &&
                    !record.is_pseudo();
  return fits ? &*found : nullptr;
}

void pair_counts(const Function& old_function, const Function& new_function, FunctionPair& pair) {
  for (const Record& record : old_function.records) {
    const Record* const partner = partner_of(record, new_function);
    if (partner == nullptr) pair.add_counts(measure_of(view_of(record)).samples, 0);
    for (size_t i = 0; partner != nullptr && i < record.counters.size(); ++i)
      pair.add_counts(record.counters[i], partner->counters[i]);
  }
  for (const Record& record : new_function.records) {
    if (partner_of(record, old_function) == nullptr)
      pair.add_counts(0, measure_of(view_of(record)).samples);
  }
}

}  // namespace

Comparison compare(const Profile& old_profile, const Profile& new_profile) {
  old_profile.properties.require_mixable("the old profile", new_profile.properties, "the new one");
  std::vector<Match<Function>> matches;
  std::unordered_map<NameId, size_t> places;
  for (const Function& function : old_profile.functions) {
    places[function.name] = matches.size();
    matches.push_back({.old_function = &function});
  }
  for (const Function& function : new_profile.functions) {
    const auto known = places.find(function.name);
    (known != places.end() ? matches[known->second] : matches.emplace_back()).new_function =
        &function;
  }
  return compare_matches(
      matches,
      [&](const Function& function) { return std::string(new_profile.names->text(function.name)); },
      [](const Function& function) { return measure_of(function).samples; }, pair_counts);
}

}  // namespace profmill::instr
