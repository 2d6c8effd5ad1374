// Decides which of the profiled binaries each file of a recording is, and gives each binary its
// steps.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "elf/binaries.h"
#include "perf/step_counter.h"
#include "profmill/warning.h"

namespace profmill::perf {

/// Serves one recording.
class Attribution {
 public:
  explicit Attribution(const elf::Binaries& binaries) : binaries_(binaries) {}

  /// The index of the profiled binary that this file is: by build id if both have one, and else by
  /// name. `ranges` is how many the file has, for messages.
  std::optional<uint32_t> identify(const Mapping& file, std::string_view build_id, uint64_t ranges);

  /// For an input that does not say which file its addresses are in. Throws Error if there are
  /// several binaries.
  uint32_t only_binary() const;

  const elf::Program& program_of(uint32_t binary) const;

  void add(uint32_t binary, const Step& step, uint64_t count);

  /// Adds steps whose addresses are the counter's sites.
  void add_sites(const StepCounts& counts, const StepCounter& counter,
                 const std::function<std::string(const Mapping&)>& build_id_of);

  RecordingTotals& totals() { return recorded_.totals; }

  /// Throws Error if the recording has only other builds of the binaries.
  Recorded finish(Warnings& warnings) &&;

 private:
  /// Adds them to the totals, and returns how many start in each file.
  std::vector<uint64_t> count_ranges(const StepCounts& counts, size_t files);
  const elf::Binaries& binaries_;
  Recorded recorded_;
  /// By binary, its place among those of `recorded_`.
  std::map<uint32_t, size_t> places_;
  std::map<std::string, uint64_t> ranges_by_file_;
  /// Says of a binary that the recording has another build of it.
  std::map<uint32_t, std::string> other_builds_;
};

/// How many ranges start in each function that has any. Null stands for code without a symbol.
std::vector<std::pair<const elf::Symbol*, uint64_t>> ranges_by_symbol(
    const Recorded& recorded, const elf::Binaries& binaries);

}  // namespace profmill::perf
