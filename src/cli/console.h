// Data goes to standard output, and everything else to standard error.
#pragma once

#include <string_view>

namespace profmill::cli {

/// Writes to standard output. Throws Error if that fails.
void print(std::string_view data);

struct ConsoleStyle {
  bool quiet = false;
  /// Each line is an object with `time`, `level` and `message`.
  bool json = false;
};

/// Call while no job is running.
void set_console(ConsoleStyle style);

void log_error(std::string_view message) noexcept;
void log_warning(std::string_view message);

/// Lines that `--quiet` hides, shown as they are.
void log_progress(std::string_view lines);

/// Lines that the user asked for, shown as they are.
void log_requested(std::string_view lines);

/// Whether a person is watching a line that can change in place.
bool shows_status();

/// Replaces that line; an empty one removes it.
void show_status(std::string_view line);

}  // namespace profmill::cli
