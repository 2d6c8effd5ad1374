// LLVM's raw binary format: a summary, the names and the functions, with no flags.
#pragma once

#include <string_view>

#include "io/sink.h"
#include "sample/model/profile.h"

namespace profmill::sample {

/// Appends the functions to `profile`, repeats included.
void read_raw_binary(std::string_view bytes, Profile& profile);

/// Writes the functions in their order. They must have no contexts.
void write_raw_binary(const Profile& profile, io::Sink& sink);

}  // namespace profmill::sample
