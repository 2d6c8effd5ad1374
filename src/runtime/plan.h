#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "profmill/job.h"
#include "runtime/selection.h"

namespace profmill {

struct PlannedOutput {
  /// In a batch, the path within the output folder. A group's still lacks its suffixes.
  std::string name;
  /// In the order in which they are merged.
  std::vector<PlannedInput*> inputs;
  /// Why it cannot be written.
  std::string error;
};

/// Which inputs go to which output. It points into the job and into itself.
struct Plan {
  explicit Plan(const Job& job);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() = default;

  std::vector<std::string> warnings;
  /// Those of a batch that belong to no output are left out, or have an error.
  std::vector<PlannedInput> inputs;
  /// A merge has exactly one; a batch's are sorted by name.
  std::vector<PlannedOutput> outputs;
};

}  // namespace profmill
