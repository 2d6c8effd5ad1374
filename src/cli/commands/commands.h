#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/options.h"
#include "cli/settings.h"
#include "job/plan/plan.h"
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
  Exit (*run)(Settings&) = nullptr;
};

std::span<const Command> commands();

Exit merge_command(Settings& settings);
Exit batch_command(Settings& settings);
Exit run_command(Settings& settings);
Exit trend_command(Settings& settings);
Exit check_command(Settings& settings);
Exit diff_command(Settings& settings);
Exit hotspots_command(Settings& settings);
Exit annotate_cfg_command(Settings& settings);
Exit manual_command(Settings& settings);
Exit show_command(Settings& settings);
Exit order_command(Settings& settings);
Exit remove_cold_functions_command(Settings& settings);
Exit remove_indirect_calls_command(Settings& settings);

/// Runs `work`, and turns an exception into a message and an exit status.
Exit guarded(const std::function<Exit()>& work);

/// The job with all its inputs, those of list files too. If a list cannot be read, the request has
/// that as its failure.
JobRequest request_of(const Settings& settings);

bool redacts(const Job& job);

/// Prints a job's warnings and error, and its timings if they were asked for.
Exit conclude(const Outcome& outcome, const Settings& settings);

void log_warnings(const Warnings& warnings);

inline constexpr std::string_view exit_statuses =
    "0 done, 1 an input or output failed, 2 wrong usage, 3 a gate refused the result.";

/// `--output, -o FILE`.
std::string spelling(const Option& option);

std::string program_help();
std::string command_help(const Command& command);

/// Whether the folders of a merge's output and of reports are created.
enum class NewFolders : uint8_t { none, as_needed };

/// Plans and checks all jobs, and then runs the selected ones in order, each with a progress line
/// and its reports. There are settings for each request. The result is the lowest exit status that
/// is not 0.
Exit run_jobs(std::vector<JobRequest> requests, std::span<const Settings> settings,
              NewFolders new_folders);

}  // namespace profmill::cli
