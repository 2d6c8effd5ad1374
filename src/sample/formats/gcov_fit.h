#pragma once

#include <string>

#include "profmill/job.h"
#include "profmill/warning.h"
#include "sample/model/profile.h"

namespace profmill::sample {

/// The name under which GCC looks a symbol up.
std::string gcc_name(std::string_view symbol, GcovVersion version);

/// Far records are the lines and inlinees whose line offset is too large for gcov. Dropping them
/// loses samples, so it is a step of the ledger. `fit_to_gcov` drops any that are left.
bool has_far_records(const Profile& profile);
void drop_far_records(Profile& profile, Warnings& warnings);

/// Changes the profile so that the gcov format can hold it and GCC reads it rightly, with one
/// warning for each kind of change. Leaves the functions in name order. Throws for a profile that
/// would mean nothing to GCC.
void fit_to_gcov(Profile& profile, GcovVersion version, std::optional<unsigned> gcc_release,
                 Warnings& warnings);

}  // namespace profmill::sample
