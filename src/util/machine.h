#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>

namespace profmill {

/// What this process may use: the hardware, less any limits of its control groups.
struct Machine {
  size_t cores = 1;
  uint64_t memory = 0;
};

/// What the control groups leave of the hardware. `root` is where `proc` and `sys` are.
Machine within_limits(Machine hardware, const std::filesystem::path& root);

/// Measured once.
const Machine& this_machine();

}  // namespace profmill
