#include "sample/generation/execution.h"

#include <algorithm>

#include "util/parallel.h"

namespace profmill::sample {
namespace {

void add(uint64_t& sum, uint64_t count) {
  sum = saturating_add(sum, count);
}

}  // namespace

std::optional<uint32_t> Execution::PartCounts::index_of(uint64_t address) const {
  const auto found =
      std::ranges::lower_bound(instructions, address, {}, &elf::Instruction::address);
  if (found == instructions.end() || found->address != address) return std::nullopt;
  return static_cast<uint32_t>(found - instructions.begin());
}

Execution::Execution(const elf::Program& program, const Bodies& bodies,
                     std::span<const SourceSteps> sources, bool has_branches)
    : program_(program),
      layout_(bodies),
      has_branches_(has_branches),
      parts_(bodies.parts().size()),
      bodies_(bodies.all().size()) {
  for (const auto& [source, steps] : sources) {
    std::vector<Resolved> resolved(steps.size());
    for_each_index(steps.size(), 1024, [&, &all = steps](size_t i) {
      const perf::Step& step = all[i].step;
      const Part* const callee = bodies.part_at(step.target);
      resolved[i] = {
          {bodies.part_at(step.begin)},
          {bodies.part_at(step.end)},
          callee != nullptr && callee->begin == step.target && callee->is_entry ? callee : nullptr};
    });
    decode_touched(resolved);
    for_each_index(steps.size(), 1024, [&, &all = steps](size_t i) {
      auto& [begin, end, callee, is_valid] = resolved[i];
      if (begin.part != nullptr)
        begin.instruction = parts_[index_of(begin.part)].index_of(all[i].step.begin);
      if (end.part != nullptr)
        end.instruction = parts_[index_of(end.part)].index_of(all[i].step.end);
      is_valid = all[i].step.begin <= all[i].step.end && runs_straight(resolved[i]);
    });
    for (size_t i = 0; i < steps.size(); ++i) {
      if (steps[i].step.has_range()) count_range(steps[i], resolved[i], source);
      if (resolved[i].callee != nullptr) count_call(resolved[i], steps[i].count, source);
    }
  }
}

void Execution::decode_touched(std::span<const Resolved> steps) {
  std::vector<uint8_t> is_wanted(bodies_.size());
  for (const Resolved& step : steps) {
    for (const Part* part : {step.begin.part, step.end.part}) {
      if (part != nullptr) is_wanted[part->body] = 1;
    }
  }
  for_each_index(parts_.size(), 16, [&](size_t i) {
    const Part& part = layout_.parts()[i];
    if (is_wanted[part.body] == 0 || !parts_[i].instructions.empty()) return;
    parts_[i].instructions =
        elf::decode(program_.code_between(part.begin, part.end), program_.machine());
    parts_[i].counts.resize(parts_[i].instructions.size());
  });
}

/// An interrupt, or an entry that the hardware has repeated, makes a range that no run could take.
bool Execution::runs_straight(const Resolved& range) const {
  const auto& [begin, end] = std::tie(range.begin, range.end);
  if (!begin.instruction || !end.instruction) return false;
  // The kernel turns calls into no-ops as it boots, so there its file cannot tell.
  if (program_.patches_itself() || !elf::can_decode(program_.machine()))
    return begin.part == end.part;
  for (const Part* part = begin.part; part <= end.part; ++part) {
    std::span instructions = parts_[index_of(part)].instructions;
    if (instructions.empty()) return false;
    if (part == end.part) instructions = instructions.first(*end.instruction);
    if (part == begin.part) instructions = instructions.subspan(*begin.instruction);
    if (std::ranges::find(instructions, elf::Flow::always_branches, &elf::Instruction::flow) !=
        instructions.end())
      return false;
  }
  return true;
}

void Execution::count_range(const perf::CountedStep& counted, const Resolved& range,
                            std::optional<uint32_t> source) {
  const auto& [step, count] = counted;
  const auto& [begin, end] = std::tie(range.begin, range.end);
  add(tally_.all, count);
  const auto is_misplaced = [&](uint64_t address, const Place& place) {
    if (address == perf::Step::elsewhere) return false;
    return place.part != nullptr ? !place.instruction
                                 : program_.code_between(address, address + 1).bytes.empty();
  };
  const bool lacks_branch =
      has_branches_ && end.instruction && !program_.patches_itself() &&
      parts_[index_of(end.part)].instructions[*end.instruction].flow == elf::Flow::goes_on;
  const bool is_out_of_place = is_misplaced(step.begin, begin) || is_misplaced(step.end, end);
  if (is_out_of_place || lacks_branch) add(tally_.misfits, count);
  // Code without debug information is not decoded, so its ranges are taken as they are.
  if (begin.part == nullptr && end.part == nullptr && step.begin <= step.end && !is_out_of_place)
    return;
  if (!range.is_valid || !begin.instruction || !end.instruction) return add(tally_.invalid, count);

  add(bodies_[begin.part->body].ranges, count);
  for (const Part* part = begin.part; part <= end.part; ++part) {
    PartCounts& own = parts_[index_of(part)];
    const size_t first = part == begin.part ? *begin.instruction : 0;
    const size_t last = part == end.part ? *end.instruction : own.counts.size() - 1;
    for (size_t i = first; i <= last; ++i) add(own.counts[i], count);
    BodyCounts& body = bodies_[part->body];
    body.is_touched = true;
    const uint64_t bytes = own.instructions[last].address + own.instructions[last].length -
                           own.instructions[first].address;
    if (source) body.account.credit({*source, saturate(Uint128{bytes} * count)});
  }
}

void Execution::count_call(const Resolved& step, uint64_t count, std::optional<uint32_t> source) {
  BodyCounts& callee = bodies_[step.callee->body];
  add(callee.head, count);
  callee.is_touched = true;
  if (source) callee.account.credit({*source});
  if (!step.end.instruction) return;
  parts_[index_of(step.end.part)].calls.push_back(
      {*step.end.instruction, step.callee->body, count});
  BodyCounts& caller = bodies_[step.end.part->body];
  caller.is_touched = true;
  if (source) caller.account.credit({.source = *source, .calls = count});
}

}  // namespace profmill::sample
