// Splits machine code into instructions. A profile needs only their lengths, and whether they
// branch.
#pragma once

#include <cstdint>
#include <vector>

#include "elf/program.h"

namespace profmill::elf {

enum class Flow : uint8_t {
  goes_on,
  /// A conditional or indirect jump; also any byte of a machine that cannot be decoded.
  may_branch,
  /// A call, a return or a direct jump.
  always_branches,
};

struct Instruction {
  uint64_t address = 0;
  uint8_t length = 0;
  Flow flow = Flow::goes_on;
};

/// x86 and AArch64 are decoded. For any other machine, each byte counts as an instruction.
bool can_decode(uint16_t machine);

/// The code must start with an instruction. Bytes that are none are passed over.
std::vector<Instruction> decode(const Code& code, uint16_t machine);

}  // namespace profmill::elf
