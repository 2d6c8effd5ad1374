// LLVM's extensible binary format: a table of sections, each with its flags.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/sink.h"
#include "profmill/warning.h"
#include "sample/model/profile.h"

namespace profmill::sample {

/// Appends the functions to `profile`, repeats included. `max_size` bounds what compressed sections
/// may grow to.
void read_extbinary(std::string_view bytes, uint64_t max_size, Profile& profile,
                    Warnings& warnings);

/// Writes the functions in their order, laid out and flagged as the properties say.
void write_extbinary(const Profile& profile, io::Sink& sink);

}  // namespace profmill::sample
