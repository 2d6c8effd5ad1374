#pragma once

#include <string>

#include "cli/commands.h"

namespace profmill::cli {

std::string program_help();
std::string command_help(const Command& command);

}  // namespace profmill::cli
