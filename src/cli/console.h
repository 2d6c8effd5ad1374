// Data goes to standard output, and everything else to standard error.
#pragma once

#include <string_view>

namespace profmill::cli {

/// Writes to standard output. Throws Error if that fails.
void print(std::string_view data);

void set_quiet(bool quiet);

void log_error(std::string_view message);
void log_warning(std::string_view message);

/// Lines that `--quiet` hides, shown as they are.
void log_progress(std::string_view lines);

/// Lines that the user asked for, shown as they are.
void log_requested(std::string_view lines);

}  // namespace profmill::cli
