#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/folder.h"
#include "profmill/job.h"

namespace profmill {

struct PlannedInput {
  io::FoundFile file;
  /// What the job said about it, or about the folder that it is in.
  const Input* given = nullptr;
};

struct PlannedOutput {
  std::optional<std::string> path;
  std::vector<PlannedInput> inputs;
  std::vector<std::string> warnings;
};

/// Expands folders into files. Throws UsageError if the job cannot be run. The result points into
/// `job`.
PlannedOutput plan(const Job& job);

}  // namespace profmill
