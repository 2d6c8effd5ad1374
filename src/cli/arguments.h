#pragma once

#include <span>

#include "cli/options.h"
#include "cli/settings.h"

namespace profmill::cli {

/// Parses a command's arguments; the first is its name. Options take one dash or two and `=` or a
/// space, and may follow operands. Sets up the console as they say. Throws UsageError.
Settings parse_arguments(Commands command, std::span<char*> arguments);

}  // namespace profmill::cli
