#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cli/commands/commands.h"

namespace profmill::cli {

/// Whether the folders of a merge's output and of reports are created.
enum class NewFolders : uint8_t { none, as_needed };

/// Plans and checks all jobs, and then runs the selected ones in order, each with a progress line
/// and its reports. There are settings for each request. The result is the lowest exit status that
/// is not 0.
Exit run_jobs(std::vector<JobRequest> requests, std::span<const Settings> settings,
              NewFolders new_folders);

}  // namespace profmill::cli
