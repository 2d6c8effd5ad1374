#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "cli/options.h"
#include "cli/settings.h"
#include "profmill/ledger.h"

namespace profmill::cli {

enum class Exit : uint8_t { done = 0, failed = 1, usage = 2, refused = 3 };

struct Command {
  std::string_view name;
  Commands bit = 0;
  /// What follows the name in the usage line.
  std::string_view synopsis;
  std::string_view summary;
  std::string_view example;
  Exit (*run)(Settings) = nullptr;
};

std::span<const Command> commands();

Exit merge_command(Settings settings);
Exit show_command(Settings settings);
Exit remove_cold_functions_command(Settings settings);
Exit remove_indirect_calls_command(Settings settings);

/// Prints a job's warnings and error, and its timings if they were asked for.
Exit conclude(const Outcome& outcome, const Settings& settings);

}  // namespace profmill::cli
