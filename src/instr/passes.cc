#include "instr/passes.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "instr/record_merger.h"
#include "profile/renamed.h"
#include "util/parallel.h"

namespace profmill::instr {
namespace {

/// Calls `edit(targets)` on a copy of each call site, which then takes its place.
template <class Edit>
void edit_call_sites(Profile& profile, const Edit& edit) {
  for_each_item(profile.functions, [&](Function& function) {
    for (Record& record : function.records) {
      if (record.site_counts[call_target] == 0 || record.values.empty()) continue;
      std::vector<uint32_t> sizes;
      std::vector<ValueCount> values;
      record.for_each_site([&](ValueKind kind, std::span<const ValueCount> site) {
        std::vector<ValueCount> copy(site.begin(), site.end());
        if (kind == call_target) edit(copy);
        sizes.push_back(static_cast<uint32_t>(copy.size()));
        values.insert(values.end(), copy.begin(), copy.end());
      });
      record.site_sizes = std::move(sizes);
      record.values = std::move(values);
    }
  });
}

/// Adds up the targets that have become equal. Unknown ones stay apart.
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
  std::ranges::stable_sort(targets, std::greater(), &ValueCount::count);
}

bool can_be_added(const Function& a, const Function& b) {
  return std::ranges::all_of(a.records, [&](const Record& record) {
    const auto other = std::ranges::find(b.records, record.hash, &Record::hash);
    return other == b.records.end() || other->counters.size() == record.counters.size();
  });
}

}  // namespace

void filter_functions(Profile& profile, const NameFilter& filter, bool everywhere) {
  const NameTable& names = *profile.names;
  if (everywhere) {
    std::unordered_set<uint64_t> excluded;
    for (const Function& function : profile.functions) {
      if (filter.excludes(filter.spell(names.text(function.name)), false))
        excluded.insert(names.md5(function.name));
    }
    edit_call_sites(profile, [&](std::vector<ValueCount>& targets) {
      // A target without a record is only a hash, which a whole name can still match.
      std::erase_if(targets, [&](const ValueCount& target) {
        return excluded.contains(target.value) ||
               filter.excludes(std::to_string(target.value), true);
      });
    });
  }
  parallel_erase_if(profile.functions, [&](const Function& function) {
    return !filter.keeps(filter.spell(names.text(function.name)), false);
  });
}

void drop_unused(Profile& profile) {
  const auto is_zero = [](auto value) { return value == 0; };
  parallel_erase_if(profile.functions, [&](const Function& function) {
    return std::ranges::all_of(function.records, [&](const Record& record) {
      return std::ranges::all_of(record.counters, is_zero) &&
             std::ranges::all_of(record.bitmap, is_zero);
    });
  });
}

void limit_call_targets(Profile& profile, size_t most) {
  edit_call_sites(profile, [&](std::vector<ValueCount>& targets) {
    targets.resize(std::min(targets.size(), most));
  });
}

void rename(Profile& profile, const std::function<NameId(NameId)>& new_name) {
  std::unordered_map<uint64_t, uint64_t> new_hashes;
  for (Function& function : profile.functions) {
    const NameId old_name = std::exchange(function.name, new_name(function.name));
    if (old_name != function.name)
      new_hashes[profile.names->md5(old_name)] = profile.names->md5(function.name);
  }
  if (new_hashes.empty()) return;
  edit_call_sites(profile, [&](std::vector<ValueCount>& targets) {
    for (ValueCount& target : targets) {
      if (const auto renamed = new_hashes.find(target.value); renamed != new_hashes.end())
        target.value = renamed->second;
    }
    combine_targets(targets);
  });
  join_sources(profile);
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
  bool& saturated = function.account.incidents.saturated;
  for (Record& record : function.records) {
    if (record.is_pseudo()) continue;
    for (uint64_t& counter : record.counters)
      counter = std::min(scale(counter, saturated), max_counter);
    for (ValueCount& value : record.values) value.count = scale(value.count, saturated);
  }
}

}  // namespace profmill::instr
