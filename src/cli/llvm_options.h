// The options of llvm-profdata that are not in profmill's table.
#pragma once

#include <string_view>

#include "cli/options.h"

namespace profmill::cli {

/// The name in profmill's table for another spelling of it; else `name`.
std::string_view usual_spelling(std::string_view name);

/// Throws UsageError, with the reason, if llvm-profdata has this option for this command.
void refuse_llvm_option(Commands command, std::string_view name);

}  // namespace profmill::cli
