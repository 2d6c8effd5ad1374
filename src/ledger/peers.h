// An input's peers are the other inputs of its output and source.
#pragma once

#include <cstddef>

#include "profmill/ledger.h"

namespace profmill {

/// With two inputs that differ, nothing tells which is the odd one.
inline constexpr size_t fewest_peers = 3;

/// Marks the thin inputs of one output. A job that screens its inputs also gets a warning for them,
/// and one for those that were too few to screen.
void compare_with_peers(Ledger& ledger, bool screens);

}  // namespace profmill
