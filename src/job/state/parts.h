// What the shards of a merge leave for the join, and how it stands in for their inputs.
//
// The join is the ordinary merge of all inputs. For each input, a part has what reading it found:
// its error, its warnings and its header. These pass through the same checks as on one machine, so
// the report is the same. The counts of all of a shard's inputs come with one of them, as one sum.
//
// Adding a sum usually gives what adding its inputs one by one would. It does not where the order
// matters. Say shard 0 has `f` with checksum A, and shard 1 has it with B and then A. Shard 1 keeps
// B and drops A, where one machine keeps both A's. The merge notices such functions. The join then
// merges once more, and takes just those functions from that shard's inputs.
#pragma once

#include <optional>

#include "job/context.h"
#include "job/merge.h"

namespace profmill {

/// Writes the part of the job's own shard, unless its task has failed. `sum` is none if the shard
/// has no valid input.
/// `peers` is what `survey_for_shard` gave.
void write_part_of_merge(const JobContext& context, const OutputTask& task, std::optional<Sum> sum,
                         const std::string& peers);

/// Like `merge`, but from the parts of all shards. It gives exactly the sum that one machine gets.
/// Throws Error if a part is missing, damaged or stale.
std::optional<Sum> join_parts(const JobContext& context, OutputTask& task, Warnings& warnings);

}  // namespace profmill
