#pragma once

#include <string>
#include <vector>

#include "profmill/job.h"
#include "profmill/warning.h"
#include "sample/profile.h"

namespace profmill::sample {

/// Changes the profile so that the gcov format can hold it and GCC reads it rightly, with one
/// warning for each kind of change. Leaves the functions in name order. Throws for a profile that
/// would mean nothing to GCC.
void fit_to_gcov(Profile& profile, GcovVersion version, std::optional<unsigned> gcc_release,
                 Warnings& warnings);

}  // namespace profmill::sample
