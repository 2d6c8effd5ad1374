// Edits that keep a profile valid.
#pragma once

#include <functional>
#include <vector>

#include "instr/model/profile.h"
#include "ledger/shares.h"
#include "profmill/ledger.h"

namespace profmill::instr {

/// Calls `edit` on a copy of each site of call targets or vtables, which then takes its place.
void edit_targets(Profile& profile,
                  const std::function<void(ValueKind, std::vector<ValueCount>&)>& edit);

/// Renames functions and vtables, also in values and traces, and merges what then
/// coincides.
void rename(Profile& profile, const std::function<NameId(NameId)>& new_name);

/// The same without merging or sorting. Returns whether any name has changed.
bool substitute_names(Profile& profile, const std::function<NameId(NameId)>& new_name);

/// Gives each name the spelling that it has among the `latest`. A function whose counters would not
/// fit those of its new name is left alone.
Renamed respell(Profile& profile, std::vector<NameId> latest);

void scale_counts(Function& function, const Scale& scale);
void scale_counts(Record& record, const Scale& scale, bool& saturated);

}  // namespace profmill::instr
