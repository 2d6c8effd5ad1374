// profmill does not merge heap profiles, but carries an indexed file's MemProf section through. The
// section's offsets count from the start of the file, so they must change when it moves.
#pragma once

#include <cstdint>
#include <string>

#include "util/byte_cursor.h"

namespace profmill::instr {

/// Reads all of `in`, and returns it with offsets that do not depend on where it lay. The result is
/// empty if the section holds no data.
std::string read_memprof(ByteCursor in);

/// What `read_memprof` gave, with the offsets for this place in a file.
std::string memprof_at(std::string section, uint64_t offset);

}  // namespace profmill::instr
