// Conversions between the three ways to say "g, as called from line 3 of f":
//
//   contexts            nested          flat
//   [f]:10              f:40            f:40          (10, and g's entry estimate)
//   [f:3 @ g]:30         3: g:30         3: 30 g:30
//    1: 30                1: 30         g:30
//                                        1: 30
#pragma once

#include "sample/profile.h"

namespace profmill::sample {

/// Makes each context an inlinee of its caller's context, or a top-level function if the profile
/// has no such caller. `copy_to_base` adds the inlinees to top-level functions as well. A profile
/// without contexts is nested already.
void nest(Profile& profile, bool copy_to_base);

/// Adds up each function's contexts or, in a profile without contexts, its inlined copies.
void flatten(Profile& profile);

}  // namespace profmill::sample
