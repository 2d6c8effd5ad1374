#include "sample/model/rewrite.h"

#include <atomic>
#include <unordered_map>

#include "names/renamed.h"
#include "names/stand_ins.h"
#include "sample/model/function_set.h"
#include "util/fail.h"

namespace profmill::sample {
namespace {

std::unordered_map<NameId, uint64_t> checksums_of(const Profile& profile) {
  std::unordered_map<NameId, uint64_t> checksums;
  for (const Function& function : profile.functions) {
    for (const Entry& entry : function.tree) {
      if (entry.kind() == EntryKind::function)
        checksums.emplace(entry.name, metadata(entry, EntryKind::checksum));
    }
  }
  return checksums;
}

}  // namespace

void substitute_names(Profile& profile, const std::function<NameId(NameId)>& new_name) {
  rewrite_entries(profile, [&](Entry& entry) {
    if (is_named(entry.kind())) entry.name = new_name(entry.name);
    return true;
  });
  // The order in which functions now meet must not depend on how they were divided among threads.
  sort_hottest_first(profile);
  for (Function& function : profile.functions) {
    function.tree.front().name = new_name(function.name());
    for (Frame& caller : function.callers) caller.name = new_name(caller.name);
  }
  profile.gcov.rename(new_name);
}

void replace_names(Profile& profile, const std::function<NameId(NameId)>& new_name) {
  substitute_names(profile, new_name);
  join_repeats(profile);
}

size_t rename(Profile& profile, const std::function<NameId(NameId)>& new_name) {
  const std::vector<NameId> used = used_names(profile);
  std::vector<NameId> renamed(profile.names->size());
  for_each_item(used, [&](NameId name) { renamed[index_of(name)] = new_name(name); });
  if (std::ranges::all_of(used, [&](NameId name) { return renamed[index_of(name)] == name; }))
    return 0;

  replace_names(profile, [&](NameId name) { return renamed[index_of(name)]; });

  std::vector<bool> taken(profile.names->size());
  return static_cast<size_t>(std::ranges::count_if(used, [&](NameId name) {
    auto flag = taken[index_of(renamed[index_of(name)])];
    const bool collides = flag;
    flag = true;
    return collides;
  }));
}

void hash_names(Profile& profile) {
  NameTable& names = *profile.names;
  std::atomic<bool> unique_suffixes = false;
  std::vector<NameId> hashes(names.size());
  rename(profile, [&](NameId name) {
    if (is_stand_in(names.text(name)) || names.is_hash(name)) return name;
    if (has_unique_suffix(names.text(name))) unique_suffixes = true;
    return hashes[index_of(name)] = names.intern_hash(names.md5(name));
  });
  profile.former_names.resize(names.size());
  for (size_t name = 0; name < hashes.size(); ++name) {
    if (hashes[name] != NameId::empty)
      profile.former_names[index_of(hashes[name])] = static_cast<NameId>(name);
  }
  profile.properties.hashed = true;
  profile.properties.also_named = false;
  profile.properties.hashed_unique_suffixes |= unique_suffixes;
}

void unify_names(Profile& profile, Warnings& warnings) {
  if (!profile.properties.also_named) return;
  hash_names(profile);
  warnings.push_back({Warning::Kind::names_hashed});
}

void mask_discriminators(Profile& profile, unsigned bits) {
  const auto mask = static_cast<uint32_t>((uint64_t{1} << bits) - 1);
  rewrite_entries(profile, [&](Entry& entry) {
    entry.location = {entry.location.line(), entry.location.discriminator() & mask};
    return true;
  });
}

Renamed respell(Profile& profile, std::vector<NameId> latest) {
  if (profile.properties.hashed)
    fail<UsageError>(
        "--match-renamed cannot apply to MD5 hashes, and an input has only hashed names");
  Respellings respellings = match_renamed(used_names(profile), std::move(latest), *profile.names);
  if (profile.properties.probes) {
    const std::unordered_map<NameId, uint64_t> checksums = checksums_of(profile);
    respellings.ambiguous += std::erase_if(respellings.new_names, [&](const auto& move) {
      return checksums.contains(move.first) && checksums.contains(move.second) &&
             checksums.at(move.first) != checksums.at(move.second);
    });
  }
  rename(profile, std::cref(respellings));
  return {respellings.new_names.size(), respellings.ambiguous};
}

}  // namespace profmill::sample
