// GCC's AutoFDO format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/sink.h"
#include "profmill/job.h"
#include "profmill/warning.h"
#include "sample/model/profile.h"

namespace profmill::sample {

/// Appends the functions to `profile`, repeats included.
void read_gcov(std::string_view bytes, Profile& profile, Warnings& warnings);

/// The profile must have been through `fit_to_gcov`, and have its functions in name order.
void write_gcov(const Profile& profile, GcovVersion version, io::Sink& sink);

/// The `.imports` file that goes with the legacy version's module groups.
std::string imports_text(const Profile& profile);

}  // namespace profmill::sample
