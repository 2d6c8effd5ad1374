#pragma once

#include <string_view>

#include "instr/dump.h"
#include "instr/formats/raw.h"
#include "io/input_stream.h"

namespace profmill::instr {

/// Whether a file that starts so is meant as an instrumentation profile, even one that is refused.
bool is_instr_profile(std::string_view start);

/// Reads a whole text, indexed or raw profile. Throws Error, with the place and cause but without
/// the path, if any part of it is bad.
Dump read_dump(io::InputStream& stream, NameTable& names, RawNameCache& cache, Warnings& warnings);

}  // namespace profmill::instr
