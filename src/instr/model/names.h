// Every place where an instrumentation profile holds a name. Call targets and vtables at a value
// site are only hashes. One whose name the profile has is a use of that name, and any other is
// *unnamed*. So is a function of a temporal trace that is known only by its hash.
#pragma once

#include <cstdint>
#include <functional>
#include <unordered_map>
#include <vector>

#include "instr/model/profile.h"
#include "names/name_uses.h"

namespace profmill::instr {

using TargetNames = std::unordered_map<uint64_t, NameId>;

TargetNames by_hash(std::span<const NameId> listed, const NameTable& names);

/// The names of the functions and vtables, by hash; none if no site has a value.
TargetNames target_names(const Profile& profile);

uint64_t count_unnamed_targets(const Profile& profile);
void drop_unnamed_targets(Profile& profile);

/// Unnamed targets are added to the name table, as hashes.
std::vector<NameUse> list_names(Profile& profile);

/// Replaces each of those by `new_name(name)`. Functions that then have the same name stay apart.
void replace_all_names(Profile& profile, const std::function<NameId(NameId)>& new_name);

/// Removes each name that `is_unwanted`, with its records and the values that stand for it.
void remove_names(Profile& profile, const std::function<bool(NameId)>& is_unwanted);

}  // namespace profmill::instr
