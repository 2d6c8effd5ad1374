// Counts steps while a recording goes by. Which file is which binary is known only at the end,
// where a recording lists its build ids. So until then each address is a *site*: a file, and a
// position in it that is the same in every process.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "perf/processes.h"
#include "perf/steps.h"

namespace profmill::perf {

/// As a recording stores it.
struct Branch {
  uint64_t from = 0;
  uint64_t to = 0;
  uint64_t flags = 0;
};

class StepCounter {
 public:
  static constexpr unsigned position_bits = 40;
  static constexpr uint64_t last_position = (uint64_t{1} << position_bits) - 1;

  /// An index into `files`.
  static size_t file_of(uint64_t site) { return site >> position_bits; }
  /// The offset in a file; in the kernel, from the symbol that its mapping names; in a module, from
  /// its start. `last_position` stands for all that are too large.
  static uint64_t position_of(uint64_t site) { return site & last_position; }

  explicit StepCounter(Processes& processes) : processes_(processes) {}

  /// The newest branch comes first.
  void add_stack(std::span<const Branch> stack, Thread thread, uint64_t times, StepCounts& counts);

  /// For a sample without branches. The mapping may be null.
  void add_sample(const Mapping* mapping, uint64_t address, uint64_t times, StepCounts& counts);

  /// One mapping of each file. The first is null, and stands for what is not mapped.
  std::span<const Mapping* const> files() const { return files_; }

 private:
  /// Turns the addresses of one stretch of memory into sites.
  struct Window {
    uint64_t start = 0;
    uint64_t size = 0;
    uint64_t origin = 0;
    uint64_t first_site = 0;
    uint64_t largest_position = 0;

    uint64_t site_of(uint64_t address) const {
      return first_site + std::min(address - origin, largest_position);
    }
  };

  Window window_of(const Mapping* mapping);
  uint64_t site_of(Thread thread, uint64_t address);
  void move_windows(Thread thread, uint64_t address);

  Processes& processes_;
  std::vector<const Mapping*> files_ = {nullptr};
  std::map<std::tuple<std::string_view, std::string_view, bool>, size_t> numbers_;
  std::unordered_map<const Mapping*, size_t> numbers_by_mapping_;

  /// Those that were used last, latest first; and for which process and state of its memory.
  std::array<Window, 4> windows_;
  std::pair<uint32_t, uint64_t> windows_are_for_;
};

}  // namespace profmill::perf
