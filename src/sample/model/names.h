// Every place where a sample profile holds a name or a path.
#pragma once

#include <functional>
#include <vector>

#include "names/name_uses.h"
#include "sample/model/profile.h"

namespace profmill::sample {

/// Paths and flags that the profile holds as plain text are added to its name table.
std::vector<NameUse> list_names(Profile& profile);

/// Replaces each of those by `new_name(name)`. Functions that then have the same name stay apart.
void replace_all_names(Profile& profile, const std::function<NameId(NameId)>& new_name);

/// Removes each of those that `is_unwanted`, with what it names: a context that passes through it,
/// a call to it, or an inlined copy, by which the totals above are lowered. A function only loses
/// the path of its source file.
void remove_names(Profile& profile, const std::function<bool(NameId)>& is_unwanted);

}  // namespace profmill::sample
