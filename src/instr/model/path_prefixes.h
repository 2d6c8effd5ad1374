// The name of a static function starts with the path of its source file, as in `/ci/17/a.c;f`. A
// build in another folder then finds no profile for it, unless that path is rewritten.
#pragma once

#include <span>

#include "instr/model/parsed_input.h"

namespace profmill::instr {

/// Rewrites the paths in the names of records, values, vtables and traces.
void map_path_prefixes(ParsedInput& input, std::span<const PathPrefix> prefixes, NameTable& names);

}  // namespace profmill::instr
