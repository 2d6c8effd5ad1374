#pragma once

#include <string>
#include <vector>

#include "io/sink.h"
#include "profmill/job.h"
#include "profmill/warning.h"
#include "sample/profile.h"

namespace profmill::sample {

/// The version in which the profile would be written as gcov.
GcovVersion gcov_version(const Profile& profile, const Encoding& encoding);

/// Sets the flags that `encoding` asks for, changes the profile to what `format` can hold, and says
/// once what is lost. Throws if the result would be of no use.
void fit_to_format(Profile& profile, Format format, const Encoding& encoding, Warnings& warnings);

/// Writes a profile that has been fitted to `format`.
void write_profile(const Profile& profile, Format format, const Encoding& encoding, io::Sink& sink);

}  // namespace profmill::sample
