#pragma once

#include <functional>
#include <span>

#include "job/context.h"
#include "job/merge.h"

namespace profmill {

/// Like `merge_each`. But outputs that are for different binaries and have the same recordings
/// share one merge, so that each recording is read once.
void merge_outputs(const JobContext& context, std::span<OutputTask> tasks,
                   const std::function<void(Sum, OutputTask&)>& take);

}  // namespace profmill
