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

/// With `everywhere`, also removes the calls to the functions that `filter` excludes.
void filter_functions(Profile& profile, const NameFilter& filter, bool everywhere);

/// Drops the functions that have only zero counters and zero bitmaps.
void drop_unused(Profile& profile);

/// Keeps the `most` hottest targets of each call site. The sites stay: the compiler counts them.
void limit_call_targets(Profile& profile, size_t most);

/// Renames functions, and the calls to them, and merges what then coincides.
void rename(Profile& profile, const std::function<NameId(NameId)>& new_name);

/// Gives each name the spelling that it has among the `latest`. A function whose counters would not
/// fit those of its new name is left alone.
Renamed respell(Profile& profile, std::vector<NameId> latest);

void scale_counts(Function& function, const Scale& scale);

}  // namespace profmill::instr
