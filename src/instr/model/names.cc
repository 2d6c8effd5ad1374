#include "instr/model/names.h"

#include <unordered_set>

#include "instr/model/rewrite.h"
#include "instr/model/traces.h"

namespace profmill::instr {
namespace {

/// Calls `visit(kind, hash)` for each call target and vtable that is known at least by its hash.
template <class Visit>
void for_each_target(const Profile& profile, const Visit& visit) {
  for (const Function& function : profile.functions) {
    for (const Record& record : function.records) {
      if (record.values.empty()) continue;
      record.for_each_site([&](ValueKind kind, std::span<const ValueCount> site) {
        for (const ValueCount& target : site) {
          if (kind != memory_size && target.value != 0) visit(kind, target.value);
        }
      });
    }
  }
}

template <class Unwanted>
void remove_targets(Profile& profile, const Unwanted& is_unwanted) {
  edit_targets(profile, [&](ValueKind, std::vector<ValueCount>& site) {
    std::erase_if(site, [&](const ValueCount& target) {
      return target.value != 0 && is_unwanted(target.value);
    });
  });
}

}  // namespace

TargetNames by_hash(std::span<const NameId> listed, const NameTable& names) {
  std::vector<uint64_t> hashes(listed.size());
  for_each_index(listed.size(), 256, [&](size_t i) { hashes[i] = names.md5(listed[i]); });
  TargetNames named(listed.size());
  for (size_t i = 0; i < listed.size(); ++i) named.emplace(hashes[i], listed[i]);
  return named;
}

TargetNames target_names(const Profile& profile) {
  if (!any_record(profile, [](const Record& record) { return !record.values.empty(); })) return {};
  std::vector<NameId> names = used_names(profile);
  names.insert(names.end(), profile.properties.vtable_names.begin(),
               profile.properties.vtable_names.end());
  return by_hash(names, *profile.names);
}

uint64_t count_unnamed_targets(const Profile& profile) {
  const TargetNames named = target_names(profile);
  uint64_t unnamed = 0;
  for_each_target(profile,
                  [&](ValueKind, uint64_t hash) { unnamed += named.contains(hash) ? 0U : 1U; });
  for (const Trace& trace : profile.traces) {
    for (const NameId name : trace.functions) unnamed += profile.names->is_hash(name) ? 1U : 0U;
  }
  return unnamed;
}

void drop_unnamed_targets(Profile& profile) {
  const TargetNames named = target_names(profile);
  remove_targets(profile, [&](uint64_t hash) { return !named.contains(hash); });
  remove_from_traces(profile, [&](NameId name) { return profile.names->is_hash(name); });
}

std::vector<NameUse> list_names(Profile& profile) {
  const TargetNames named = target_names(profile);
  std::vector<std::pair<NameId, NamePlace>> targets;
  for_each_target(profile, [&](ValueKind kind, uint64_t hash) {
    const auto name = named.find(hash);
    targets.emplace_back(name != named.end() ? name->second : profile.names->intern_hash(hash),
                         kind == vtable ? NamePlace::vtable : NamePlace::call_target);
  });
  NameCollector collector(*profile.names);
  for (const auto& [name, place] : targets) collector.add(name, place);
  for (const Function& function : profile.functions)
    collector.add(function.name, NamePlace::function);
  for (const NameId name : profile.properties.vtable_names) collector.add(name, NamePlace::vtable);
  for (const Trace& trace : profile.traces) {
    for (const NameId name : trace.functions) collector.add(name, NamePlace::trace);
  }
  return collector.uses();
}

void replace_all_names(Profile& profile, const std::function<NameId(NameId)>& new_name) {
  // An unnamed target joins the one list that a profile has for names without records. It is then
  // renamed like those, and its new name is not lost.
  const TargetNames named = target_names(profile);
  for_each_target(profile, [&](ValueKind, uint64_t hash) {
    if (named.contains(hash)) return;
    if (const NameId name = profile.names->intern_hash(hash); new_name(name) != name)
      profile.properties.vtable_names.insert(name);
  });
  substitute_names(profile, new_name);
}

void remove_names(Profile& profile, const std::function<bool(NameId)>& is_unwanted) {
  std::unordered_set<uint64_t> hashes;
  const auto goes = [&](NameId name) {
    if (!is_unwanted(name)) return false;
    hashes.insert(profile.names->md5(name));
    return true;
  };
  std::erase_if(profile.functions, [&](const Function& function) { return goes(function.name); });
  std::erase_if(profile.properties.vtable_names, goes);
  remove_from_traces(profile, is_unwanted);
  if (!hashes.empty())
    remove_targets(profile, [&](uint64_t hash) { return hashes.contains(hash); });
}

}  // namespace profmill::instr
