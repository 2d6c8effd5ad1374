#pragma once

#include <span>

#include "job/plan/earlier_outputs.h"
#include "job/plan/plan.h"

namespace profmill {

/// Throws UsageError if a selected job would write over a file that one of them reads, two would
/// write the same file, or a second run would find the outputs of the first among its inputs. Plans
/// whose folders have not been walked yet are checked by the paths that they name.
void refuse_clashes(std::span<const Plan> plans, EarlierOutputs& earlier_outputs);

/// Throws UsageError if a report would replace a file of the kind that the job reads, wherever that
/// lies. So a file that a walk leaves out as an old report is never one of its inputs.
void refuse_reports_over_profiles(const Plan& plan);

}  // namespace profmill
