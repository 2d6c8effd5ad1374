#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "instr/compare.h"
#include "profile/comparison.h"
#include "profmill/job.h"
#include "profmill/ledger.h"

namespace profmill {

/// What to compare, and which functions to compare one by one as well.
struct DiffOptions {
  bool context_sensitive = false;
  /// Those whose name contains one of these.
  std::vector<std::string> functions;
  bool demangle = false;
  /// Those that have a count of at least this in the new profile.
  std::optional<uint64_t> value_cutoff;
  /// Those of a sample profile whose similarity is below this many millionths.
  uint64_t similarity_cutoff = 0;

  bool lists(std::string_view name, uint64_t largest_count) const;
};

struct Difference {
  std::string old_path;
  std::string new_path;
  Comparison comparison;
  /// For instrumentation profiles. Its figure is then also the comparison's `similarity`.
  std::optional<instr::EdgeOverlap> edges;
  std::optional<Renamed> renamed;
  Warnings warnings;
};

/// Reads both files, at the same time, and compares them.
Difference diff_files(const std::string& old_path, const std::string& new_path,
                      const Reading& reading, bool match_renamed, const DiffOptions& asked);

}  // namespace profmill
