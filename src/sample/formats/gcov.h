// GCC's AutoFDO format.
#pragma once

#include "io/sink.h"
#include "profmill/job.h"
#include "sample/profile.h"

namespace profmill::sample {

/// The profile must have been through `fit_to_gcov`, and have its functions in name order.
void write_gcov(const Profile& profile, GcovVersion version, io::Sink& sink);

}  // namespace profmill::sample
