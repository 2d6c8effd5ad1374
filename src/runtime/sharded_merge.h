#pragma once

#include <optional>

#include "runtime/profile_merge.h"

namespace profmill {

/// Adds up the inputs of one shard of a merge, and writes its part.
void store_part_of_merge(const JobContext& context, OutputTask& task);

/// Adds up the parts of all shards, to exactly the sum that one machine gets. If the inputs give
/// none, the task's ledger says why. Throws Error if a part is missing, damaged or stale.
std::optional<Sum> join_parts(const JobContext& context, OutputTask& task, Warnings& warnings);

}  // namespace profmill
