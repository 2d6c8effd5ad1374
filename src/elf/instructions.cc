#include "elf/instructions.h"

#include <Zydis/Zydis.h>

#include "util/byte_cursor.h"

namespace profmill::elf {
namespace {

Flow flow_of(const ZydisDecodedInstruction& instruction) {
  switch (instruction.meta.category) {
    case ZYDIS_CATEGORY_CALL:
    case ZYDIS_CATEGORY_RET:
      return Flow::always_branches;
    case ZYDIS_CATEGORY_UNCOND_BR:
      return instruction.raw.imm[0].is_relative != 0 ? Flow::always_branches : Flow::may_branch;
    case ZYDIS_CATEGORY_COND_BR:
    case ZYDIS_CATEGORY_SYSCALL:
    case ZYDIS_CATEGORY_INTERRUPT:
      return Flow::may_branch;
    default:
      return Flow::goes_on;
  }
}

void decode_x86(const Code& code, bool is_64_bit, std::vector<Instruction>& out) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                   is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
  ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
  ZydisDecodedInstruction instruction;
  for (size_t offset = 0; offset < code.bytes.size();) {
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, nullptr, &code.bytes[offset],
                                                    code.bytes.size() - offset, &instruction))) {
      ++offset;
      continue;
    }
    out.push_back({code.address + offset, instruction.length, flow_of(instruction)});
    offset += instruction.length;
  }
}

Flow flow_of_aarch64(uint32_t word) {
  const auto is = [&](uint32_t mask, uint32_t bits) { return (word & mask) == bits; };
  // B and BL; BLR; RET.
  if (is(0x7c000000, 0x14000000) || is(0xfffffc1f, 0xd63f0000) || is(0xfffffc1f, 0xd65f0000))
    return Flow::always_branches;
  // B.cond; CBZ, TBZ and their opposites; any other branch to a register; SVC and its like.
  return is(0xff000000, 0x54000000) || is(0x7c000000, 0x34000000) || is(0xfe000000, 0xd6000000) ||
                 is(0xff000000, 0xd4000000)
             ? Flow::may_branch
             : Flow::goes_on;
}

}  // namespace

bool can_decode(uint16_t machine) {
  return machine == EM_X86_64 || machine == EM_386 || machine == EM_AARCH64;
}

std::vector<Instruction> decode(const Code& code, uint16_t machine) {
  std::vector<Instruction> instructions;
  instructions.reserve(code.bytes.size() / 4 + 1);
  if (machine == EM_AARCH64) {
    for (ByteCursor in(code.bytes); in.remaining() >= 4;) {
      const uint64_t address = code.address + in.offset();
      instructions.push_back({address, 4, flow_of_aarch64(in.u32("an instruction"))});
    }
  } else if (can_decode(machine)) {
    decode_x86(code, machine == EM_X86_64, instructions);
  } else {
    for (uint64_t address = code.address; address < code.end(); ++address)
      instructions.push_back({address, 1, Flow::may_branch});
  }
  return instructions;
}

}  // namespace profmill::elf
