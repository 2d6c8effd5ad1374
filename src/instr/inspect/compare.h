// How two instrumentation profiles differ. They must share a name table. IR profiles are compared
// by either their context-sensitive records or their other ones, since those count different
// builds.
#pragma once

#include "instr/model/profile.h"
#include "profile/comparison.h"

namespace profmill::instr {

/// Pairs counters by name, hash and position. Throws if the profiles could not be merged.
Difference difference_of(const Profile& old_profile, const Profile& new_profile,
                         const DiffOptions& options);

/// The edge overlap, which is of the context-sensitive records only if no other has a count.
double similarity_for_gate(const Profile& old_profile, const Profile& new_profile);

}  // namespace profmill::instr
