// Each leaves the functions hottest first.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "instr/profile.h"
#include "profile/name_filter.h"
#include "profile/shares.h"
#include "profmill/ledger.h"

namespace profmill::instr {

/// Calls `edit` on a copy of each site of call targets or vtables, which then takes its place.
void edit_targets(Profile& profile,
                  const std::function<void(ValueKind, std::vector<ValueCount>&)>& edit);

/// Drops the functions that `filter` does not keep, and returns the patterns that matched.
std::set<uint32_t> filter_functions(Profile& profile, const NameFilter& filter);

/// Drops the functions that have only zero counters and zero bitmaps.
void drop_unused(Profile& profile);

/// Keeps the `most` hottest targets of each call site. The sites stay: the compiler counts them.
void limit_call_targets(Profile& profile, size_t most);

/// Renames functions and vtables, and the values that stand for them, and merges what then
/// coincides.
void rename(Profile& profile, const std::function<NameId(NameId)>& new_name);

/// The same without merging or sorting. Returns whether any name has changed.
bool substitute_names(Profile& profile, const std::function<NameId(NameId)>& new_name);

/// Gives each name the spelling that it has among the `latest`. A function whose counters would not
/// fit those of its new name is left alone.
Renamed respell(Profile& profile, std::vector<NameId> latest);

void scale_counts(Function& function, const Scale& scale);

}  // namespace profmill::instr
