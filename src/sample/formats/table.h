// Reading and writing sample profiles, through the table of their formats.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "io/sink.h"
#include "profile/accumulating.h"
#include "profile/pass.h"
#include "sample/model/profile.h"

namespace profmill::sample {

/// Reads a whole profile in the format that its content shows. Throws Error, with the place and
/// cause but without the path, if anything in it is bad.
Profile read_profile(io::InputStream& stream, const AccumulatorSetup& setup, Warnings& warnings);

/// Sets the flags that the target asks for, changes the profile to what the format can hold, and
/// says once what is lost. Throws if the result would be of no use.
void fit_to_format(Profile& profile, const Target& target, Warnings& warnings);

/// Writes a profile that has been fitted to the target.
void write_profile(const Profile& profile, const Target& target, io::Sink& sink);

std::function<std::string(std::string_view)> spelling_in(const Profile& profile,
                                                         const Target& target);
std::optional<std::string> imports_of(const Profile& profile);

}  // namespace profmill::sample
