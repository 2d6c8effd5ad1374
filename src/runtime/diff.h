#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profile/comparison.h"
#include "profmill/job.h"
#include "profmill/ledger.h"

namespace profmill {

struct Difference {
  Comparison comparison;
  std::optional<Renamed> renamed;
  Warnings warnings;
};

/// Reads both files, at the same time, and compares them.
Difference diff_files(const std::string& old_path, const std::string& new_path,
                      const Reading& reading, bool match_renamed);

}  // namespace profmill
