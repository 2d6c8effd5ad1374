#pragma once

#include "sample/profile.h"

namespace profmill::sample {

/// Call targets can make code look alive that the linker would otherwise drop. Line counts stay.
/// The accounts must be settled, and stay so.
void remove_call_targets(Profile& profile);

/// Keeps the `most` hottest call targets of each line; ties go by name.
void limit_call_targets(Profile& profile, size_t most);

}  // namespace profmill::sample
