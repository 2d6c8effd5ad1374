// The passes on instrumentation profiles. table.cc says which option asks for each.
#pragma once

#include <set>

#include "instr/model/profile.h"
#include "names/name_filter.h"

namespace profmill::instr {

/// Drops the functions that `filter` does not keep, and returns the patterns that matched.
std::set<uint32_t> filter_functions(Profile& profile, const NameFilter& filter);

/// Drops the functions that have only zero counters and zero bitmaps, and are in no trace.
void drop_unused(Profile& profile);

/// Keeps the `most` hottest targets of each call site. The sites stay: the compiler counts them.
void limit_call_targets(Profile& profile, size_t most);

}  // namespace profmill::instr
