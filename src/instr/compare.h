#pragma once

#include "instr/profile.h"
#include "profile/comparison.h"

namespace profmill::instr {

/// Pairs counters by name, hash and position. The profiles must share a name table. Throws if they
/// are of kinds that could not be merged.
Comparison compare(const Profile& old_profile, const Profile& new_profile);

}  // namespace profmill::instr
