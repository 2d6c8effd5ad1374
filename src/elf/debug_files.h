// Finds the separate debug file of a stripped binary, as debuggers do.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "elf/file.h"

namespace profmill::elf {

inline constexpr std::string_view system_debug_folder = "/usr/lib/debug";

/// Where a folder of debug files keeps the one with this build id.
std::string debug_file_path(std::string_view folder, std::string_view build_id);

/// Looks in the folders by build id, and then by the name in `.gnu_debuglink`, also beside the
/// binary. Returns an empty path if no file of the same build is there.
std::string find_debug_file(File& binary, std::span<const std::string> folders);

}  // namespace profmill::elf
