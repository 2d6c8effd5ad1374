// What a recording says about a program, once its samples are added up.
//
// A branch stack lists the last branches that were taken. Between two of them, the program ran
// straight on. So the stack `30->50  10->20` (newest first) holds two steps:
//
//   begin  end  target
//   20     30   50        ran from 20 to 30, and branched to 50
//   -      10   20        branched from 10 to 20; what came before is not known
//
// Steps add up exactly, and a program has few distinct ones. So a merge adds up steps, and turns
// them into a profile only once, at its end.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "util/counts.h"

namespace profmill::perf {

struct Step {
  /// In place of an address: it is not known; it lies in another file; or it lies in this file, but
  /// in no code.
  static constexpr uint64_t absent = max_count;
  static constexpr uint64_t elsewhere = max_count - 1;
  static constexpr uint64_t stray = max_count - 2;

  /// The *range*, with both ends. A plain sample is a range of one instruction.
  uint64_t begin = absent;
  uint64_t end = absent;
  uint64_t target = absent;

  bool has_range() const { return begin != absent; }
  bool operator==(const Step&) const = default;

  struct Hash {
    using is_avalanching = void;

    size_t operator()(const Step& step) const noexcept {
      const Uint128 product = Uint128{step.begin ^ step.target << 24 ^ 0x9e3779b97f4a7c15} *
                              (step.end ^ step.target >> 40 ^ 0xd6e8feb86659fd93);
      return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
    }
  };
};

using StepCounts = boost::unordered_flat_map<Step, uint64_t, Step::Hash>;

struct CountedStep {
  Step step;
  uint64_t count = 0;
};

/// The steps that one source has given for one binary, at the binary's own addresses.
struct BinarySteps {
  /// An index into `elf::Binaries::profiled`.
  uint32_t binary = 0;
  std::string source;
  /// The position of the earliest input that gave any.
  uint32_t first_input = 0;
  /// In no order. A step may be there more than once.
  std::vector<CountedStep> steps;
};

/// What is true of recordings as a whole. Only `ranges` is weighted, like the steps.
struct RecordingTotals {
  /// Whether they have branch stacks or plain samples; none as long as they have no samples.
  std::optional<bool> has_branches;
  /// The event's type and number, and its name. Text does not say.
  std::optional<std::array<uint64_t, 2>> event;
  std::string event_name;

  uint64_t samples = 0;
  uint64_t lost_samples = 0;
  /// In whichever file they lie.
  uint64_t ranges = 0;
  /// A few of the files with the most samples, to show if a binary has none.
  std::set<std::string> files;
};

struct Recorded {
  RecordingTotals totals;
  std::vector<BinarySteps> binaries;
};

}  // namespace profmill::perf
