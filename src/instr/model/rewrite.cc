#include "instr/model/rewrite.h"

#include <algorithm>
#include <unordered_map>

#include "instr/model/record_merger.h"
#include "names/renamed.h"
#include "util/parallel.h"

namespace profmill::instr {
namespace {

/// Adds up the targets that have become equal; unknown ones stay apart. Ties go by the new hashes,
/// so that the old names leave no trace in the order.
void combine_targets(std::vector<ValueCount>& targets) {
  for (auto target = targets.begin(); target != targets.end();) {
    const auto first = std::ranges::find(targets, target->value, &ValueCount::value);
    if (first == target || target->value == 0) {
      ++target;
    } else {
      first->count = saturating_add(first->count, target->count);
      target = targets.erase(target);
    }
  }
  std::ranges::stable_sort(targets, {}, [](const ValueCount& target) {
    return std::pair(max_count - target.count, target.value);
  });
}

bool can_be_added(const Function& a, const Function& b) {
  return std::ranges::all_of(a.records, [&](const Record& record) {
    const auto other = std::ranges::lower_bound(b.records, record.hash, {}, &Record::hash);
    return other == b.records.end() || other->hash != record.hash ||
           other->counters.size() == record.counters.size();
  });
}

}  // namespace

void edit_targets(Profile& profile,
                  const std::function<void(ValueKind, std::vector<ValueCount>&)>& edit) {
  for_each_item(profile.functions, [&](Function& function) {
    for (Record& record : function.records) {
      if (record.values.empty() ||
          record.site_counts[call_target] + record.site_counts[vtable] == 0)
        continue;
      std::vector<uint32_t> sizes;
      std::vector<ValueCount> values;
      record.for_each_site([&](ValueKind kind, std::span<const ValueCount> site) {
        std::vector<ValueCount> copy(site.begin(), site.end());
        if (kind != memory_size) edit(kind, copy);
        sizes.push_back(static_cast<uint32_t>(copy.size()));
        values.insert(values.end(), copy.begin(), copy.end());
      });
      record.site_sizes = std::move(sizes);
      record.values = std::move(values);
    }
  });
}

bool substitute_names(Profile& profile, const std::function<NameId(NameId)>& new_name) {
  std::unordered_map<uint64_t, uint64_t> new_hashes;
  const auto renamed_from = [&](NameId old_name) {
    const NameId name = new_name(old_name);
    if (name != old_name) new_hashes[profile.names->md5(old_name)] = profile.names->md5(name);
    return name;
  };
  for (Function& function : profile.functions) function.name = renamed_from(function.name);
  std::set<NameId>& vtables = profile.properties.vtable_names;
  for (const NameId name : std::exchange(vtables, {})) vtables.insert(renamed_from(name));
  for (Trace& trace : profile.traces)
    std::ranges::transform(trace.functions, trace.functions.begin(), std::cref(new_name));
  if (new_hashes.empty()) return false;
  edit_targets(profile, [&](ValueKind, std::vector<ValueCount>& targets) {
    bool has_changed = false;
    for (ValueCount& target : targets) {
      const auto renamed = new_hashes.find(target.value);
      if (renamed == new_hashes.end()) continue;
      target.value = renamed->second;
      has_changed = true;
    }
    if (has_changed) combine_targets(targets);
  });
  return true;
}

void rename(Profile& profile, const std::function<NameId(NameId)>& new_name) {
  if (substitute_names(profile, new_name)) join_repeats(profile);
}

Renamed respell(Profile& profile, std::vector<NameId> latest) {
  Respellings respellings = match_renamed(used_names(profile), std::move(latest), *profile.names);
  std::unordered_map<NameId, const Function*> by_name;
  for (const Function& function : profile.functions) by_name[function.name] = &function;
  respellings.ambiguous += std::erase_if(respellings.new_names, [&](const auto& move) {
    return by_name.contains(move.second) &&
           !can_be_added(*by_name.at(move.first), *by_name.at(move.second));
  });
  rename(profile, std::cref(respellings));
  return {respellings.new_names.size(), respellings.ambiguous};
}

void scale_counts(Function& function, const Scale& scale) {
  function.account.scale_losses(scale);
  for (Record& record : function.records)
    scale_counts(record, scale, function.account.incidents.saturated);
}

void scale_counts(Record& record, const Scale& scale, bool& saturated) {
  if (record.is_pseudo()) return;
  for (uint64_t& counter : record.counters)
    counter = std::min(scale(counter, saturated), max_counter);
  for (ValueCount& value : record.values) value.count = scale(value.count, saturated);
}

}  // namespace profmill::instr
