#pragma once

#include <string>

#include "cli/commands/commands.h"

namespace profmill::cli {

inline constexpr std::string_view exit_statuses =
    "0 done, 1 an input or output failed, 2 wrong usage, 3 a gate refused the result.";

/// `--output, -o FILE`.
std::string spelling(const Option& option);

std::string program_help();
std::string command_help(const Command& command);

}  // namespace profmill::cli
