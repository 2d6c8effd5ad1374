// Data goes to standard output, and everything else to standard error.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "io/sink.h"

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

/// Writes text for a person or a script to a file, whole or not at all, or to standard output if
/// the path is `-`. A last suffix such as `.gz` compresses it. A reader that stops early, as `head`
/// does, is no error.
void write_listing(const std::string& path, const std::function<void(io::Sink&)>& render);

}  // namespace profmill::cli
