// One job on several machines. A merge's inputs are cut into runs, which keeps their order; a
// batch's outputs are dealt out whole.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "job/output_task.h"
#include "job/state/store.h"

namespace profmill {

/// The job's sharding, which it must have.
const Sharding& sharding_of(const Job& job);

/// For a merge, the inputs of each shard, as a run of the output's.
std::vector<std::span<const size_t>> cut_merge(const Plan& plan);

/// For a batch, the outputs of each shard, as indexes into the plan's.
std::vector<std::vector<size_t>> deal_batch(const Plan& plan);

/// Cuts the tasks down to those of the job's own shard. Throws Error if an input is a pipe.
void keep_own_portion(const Plan& plan, std::vector<OutputTask>& tasks);

/// The results in the part of shard `index`; none if an older release wrote it, in which case the
/// join does that shard's work. Throws Error if the part is missing or damaged.
std::optional<std::vector<StoredResult>> read_part(const Sharding& sharding, size_t index);

/// Throws Error that says what is wrong with a shard's work, and which shard to run again.
[[noreturn]] void reject_part(const Sharding& sharding, size_t index, std::string_view cause);

inline constexpr std::string_view stale_part =
    "it is stale: the inputs, the options or profmill have changed since";

Warning older_part_warning(const Sharding& sharding, size_t index);

}  // namespace profmill
