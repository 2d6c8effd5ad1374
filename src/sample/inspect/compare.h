#pragma once

#include "profile/comparison.h"
#include "sample/model/profile.h"

namespace profmill::sample {

/// Pairs line counts by function, inline path and location. The profiles must share a name table.
/// Throws if only one has contexts or probes.
Difference difference_of(const Profile& old_profile, const Profile& new_profile,
                         const DiffOptions& options);

/// The lower of the similarity and the overlap of functions.
double similarity_for_gate(const Profile& old_profile, const Profile& new_profile);

}  // namespace profmill::sample
