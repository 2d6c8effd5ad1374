// How often each instruction ran. An instruction's count is the sum of the ranges that hold it:
//
//   instruction    10  14  15  1a  1c
//   10-1a: 3        3   3   3   3
//   15-1c: 2                2   2   2
//   count           3   3   5   5   2
//
// Only the functions that the steps touch are decoded.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "elf/instructions.h"
#include "ledger/account.h"
#include "perf/steps.h"
#include "sample/generation/bodies.h"

namespace profmill::sample {

/// The steps of one source.
struct SourceSteps {
  std::optional<uint32_t> source;
  std::span<const perf::CountedStep> steps;
};

class Execution {
 public:
  /// A branch to the entry of a function.
  struct Call {
    /// The index of its instruction within its part.
    uint32_t instruction = 0;
    uint32_t callee = 0;
    uint64_t count = 0;
  };

  struct PartCounts {
    /// Both are empty for a part that no step touches.
    std::vector<elf::Instruction> instructions;
    std::vector<uint64_t> counts;
    std::vector<Call> calls;

    /// The index of the instruction that starts there.
    std::optional<uint32_t> index_of(uint64_t address) const;
  };

  struct BodyCounts {
    /// How many valid ranges start in it. If there are any, its instructions without a count are
    /// known to be cold, and are listed with 0.
    uint64_t ranges = 0;
    uint64_t head = 0;
    /// It has a count, makes a call or is called.
    bool is_touched = false;
    /// Who gave its samples and calls, in proportion.
    Account account;
  };

  /// What became of the ranges that lie in the binary.
  struct Tally {
    uint64_t all = 0;
    uint64_t invalid = 0;
    /// Those of the invalid or valid ones that the binary's code cannot have made: they do not
    /// start and end at instructions, or do not end in a branch.
    uint64_t misfits = 0;
  };

  Execution(const elf::Program& program, const Bodies& bodies, std::span<const SourceSteps> sources,
            bool has_branches);

  const PartCounts& of_part(size_t part) const { return parts_[part]; }
  const BodyCounts& of_body(size_t body) const { return bodies_[body]; }
  const Tally& tally() const { return tally_; }

 private:
  struct Place {
    const Part* part = nullptr;
    std::optional<uint32_t> instruction;
  };

  /// A step, once its addresses have been looked up.
  struct Resolved {
    Place begin;
    Place end;
    const Part* callee = nullptr;
    bool is_valid = false;
  };

  size_t index_of(const Part* part) const {
    return static_cast<size_t>(part - layout_.parts().data());
  }
  void decode_touched(std::span<const Resolved> steps);
  bool runs_straight(const Resolved& range) const;
  void count_range(const perf::CountedStep& counted, const Resolved& range,
                   std::optional<uint32_t> source);
  void count_call(const Resolved& step, uint64_t count, std::optional<uint32_t> source);

  const elf::Program& program_;
  const Bodies& layout_;
  bool has_branches_;
  std::vector<PartCounts> parts_;
  std::vector<BodyCounts> bodies_;
  Tally tally_;
};

}  // namespace profmill::sample
