#pragma once

#include <string>

#include "names/binary_names.h"
#include "profmill/job.h"
#include "profmill/warning.h"

namespace profmill {

/// The functions that an ELF file has, inlined or not: by its symbols, its debug information and,
/// in an instrumented build, its list of names. Throws Error if it has none of those.
BinaryNames names_of_binary(const std::string& path, const Reading& reading, Warnings& warnings);

}  // namespace profmill
