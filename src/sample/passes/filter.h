#pragma once

#include <cstdint>
#include <set>

#include "profile/name_filter.h"
#include "profile/redaction.h"
#include "sample/profile.h"

namespace profmill::sample {

/// Drops the functions that `filter` does not keep, and returns the patterns that matched. A
/// context is matched as `main:3 @ f`.
std::set<uint32_t> filter_functions(Profile& profile, const NameFilter& filter);

/// Drops the contexts that a pattern of the redaction matches as a whole, and counts those matches.
void redact_contexts(Profile& profile, const Redaction& redaction, bool demangle,
                     Redacted& figures);

void drop_vtables(Profile& profile);

}  // namespace profmill::sample
