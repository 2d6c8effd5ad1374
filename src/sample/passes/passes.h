// The passes on sample profiles. table.cc says which option asks for each, and in what order they
// run.
#pragma once

#include <cstdint>
#include <set>

#include "profile/pass.h"
#include "sample/model/profile.h"

namespace profmill::sample {

/// Drops the contexts whose total is below the cold threshold, or cuts them to their last frames
/// and adds them up. With both, a sum that is still cold is dropped unless its context is there.
void handle_cold_contexts(Profile& profile, const ColdContexts& options);

/// Makes each context an inlinee of its caller's context, or a top-level function if the profile
/// has no such caller. `copy_to_base` adds the inlinees to top-level functions as well. A profile
/// without contexts is nested already.
void nest(Profile& profile, bool copy_to_base);

/// Adds up each function's contexts or, in a profile without contexts, its inlined copies.
void flatten(Profile& profile);

/// Removes the redacted names, and the contexts that a pattern matches as a whole.
void redact(Profile& profile, const PassContext& context);

/// Drops the functions that `filter` does not keep, and returns the patterns that matched. A
/// context is matched as `main:3 @ f`.
std::set<uint32_t> filter_functions(Profile& profile, const NameFilter& filter);

/// Drops every group of `group_size` or more functions whose bodies are equal but for the names of
/// inlinees. The linker folded such functions into one, and each was given the samples of all.
void redact_icf(Profile& profile, size_t group_size);

/// Call targets can make code look alive that the linker would otherwise drop. Line counts stay.
void remove_call_targets(Profile& profile);

/// Keeps the `most` hottest call targets of each line; ties go by name.
void limit_call_targets(Profile& profile, size_t most);

}  // namespace profmill::sample
