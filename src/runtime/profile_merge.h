#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "runtime/kinds.h"
#include "runtime/merge.h"

namespace profmill {

class Parts;

/// The inputs of one output, added up but not yet through any pass. If the job has shares, each
/// source's functions are still apart.
struct Sum {
  AnyProfile profile;
  /// That of the first input.
  Codec codec = Codec::none;
  /// The last valid input, by its position. Its names are kept if renamed ones are to be matched.
  size_t latest = 0;
  std::vector<NameId> latest_names;
  /// For a shard, the header of each input; none for a bad one.
  std::vector<std::optional<AnyAccumulator::Header>> headers;
};

/// Is called once for each task whose inputs could be added up, and finishes its ledger.
using TakeSum = std::function<void(Sum, OutputTask&)>;

/// Adds up the profiles of each task that is not finished. With `parts`, there is one task, and
/// what the shards have added up stands in for the inputs that they read. A dry run reads the
/// inputs, but its sums have no functions.
void merge_profiles(const JobContext& context, std::span<OutputTask> tasks, const TakeSum& take_sum,
                    Parts* parts = nullptr);

}  // namespace profmill
