// Orders functions so that a program touches few pages while it starts. The method is balanced
// partitioning, from https://doi.org/10.1145/3660635, and the result is that of `llvm-profdata
// order`.
//
// The first 1, 2, 4, 8... functions of each trace form *groups*. The functions are split into two
// halves, and swapped between those until the groups are as little divided as they can be. Then
// each half is split in the same way.
#pragma once

#include <cstddef>

#include "instr/model/profile.h"
#include "io/sink.h"

namespace profmill::instr {

/// Writes one symbol on each line, as a linker's ordering file has them. The last `test_traces` do
/// not shape the order, but measure it. Throws UsageError if no other trace is left.
void write_order(const Profile& profile, size_t test_traces, io::Sink& out);

}  // namespace profmill::instr
