#pragma once

#include <string>
#include <vector>

#include "io/sink.h"
#include "profmill/job.h"
#include "sample/profile.h"

namespace profmill::sample {

/// Changes the profile to what `format` can hold, and says once what is lost.
void fit_to_format(Profile& profile, Format format, const Encoding& encoding,
                   std::vector<std::string>& warnings);

/// Writes a profile that has been fitted to `format`.
void write_profile(const Profile& profile, Format format, const Encoding& encoding, io::Sink& sink);

}  // namespace profmill::sample
