#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>

#include "sample/generation/function_builder.h"
#include "sample/generation/functions.h"
#include "util/fail.h"
#include "util/parallel.h"

namespace profmill::sample {
namespace {

/// A probe that lies on a decoded instruction.
struct Located {
  const elf::Probes::Probe* probe = nullptr;
  uint32_t part = 0;
  uint32_t instruction = 0;
};

/// Makes the functions of one body.
class ProbeCounter {
 public:
  ProbeCounter(const CountedCode& code, const elf::Probes& probes) : code_(code), probes_(probes) {}

  std::vector<Function> run(size_t body, std::span<const Located> located) && {
    const bool lists_zeros = code_.execution.of_body(body).ranges > 0;
    std::map<std::pair<uint32_t, uint32_t>, const elf::Probes::Probe*> call_probes;
    for (uint64_t copy = 0; const auto& [probe, part, instruction] : located) {
      if (probe->is_call) call_probes.try_emplace({part, instruction}, probe);
      const uint64_t count = code_.execution.of_part(part).counts[instruction];
      if (count == 0 && !lists_zeros) continue;
      const auto [function, node] = place(probe->scope);
      function->builder.add_to_total(node, count);
      function->builder.count_line(node, {probe->number, probe->discriminator}, copy++, count);
      // Probe 1 is in the entry block.
      if (probe->number == 1 && node == FunctionBuilder::root)
        function->head = saturating_add(function->head, count);
    }
    for (const uint32_t part : code_.bodies.all()[body].parts) {
      for (const auto& [instruction, callee, count] : code_.execution.of_part(part).calls) {
        const auto call = call_probes.find({part, instruction});
        if (call == call_probes.end()) continue;
        const auto [function, node] = place(call->second->scope);
        function->builder.add_target(node, {call->second->number, call->second->discriminator},
                                     code_.names.intern(code_.bodies.all()[callee].name), count);
      }
    }
    std::vector<Function> functions;
    for (auto& [name_hash, function] : functions_)
      functions.emplace_back(std::move(function.builder).finish(code_.names)).head = function.head;
    return functions;
  }

 private:
  struct Unfinished {
    FunctionBuilder builder;
    uint64_t head = 0;
  };
  using Placed = std::pair<Unfinished*, FunctionBuilder::Node>;

  Placed place(uint32_t scope) {
    std::vector<uint32_t> chain;
    for (uint32_t next = scope; !placed_.contains(next); next = probes_.scopes[next].caller) {
      chain.push_back(next);
      if (probes_.scopes[next].caller == next) break;
    }
    for (const uint32_t next : std::views::reverse(chain)) {
      const auto& [name_hash, caller, call] = probes_.scopes[next];
      const auto description = probes_.descriptions.find(name_hash);
      if (description == probes_.descriptions.end())
        fail("{}: a pseudo-probe belongs to no function: the file is damaged",
             code_.program.path());
      const NameId name = code_.names.intern(description->second.name);
      Placed placed;
      if (caller == next) {
        placed.first =
            &functions_.try_emplace(name_hash, Unfinished{FunctionBuilder(name)}).first->second;
      } else {
        placed = placed_.at(caller);
        placed.second = placed.first->builder.inlinee(placed.second, {call, 0}, name);
      }
      placed.first->builder.set_checksum(placed.second, description->second.checksum);
      placed_[next] = placed;
    }
    return placed_.at(scope);
  }

  const CountedCode& code_;
  const elf::Probes& probes_;
  std::map<uint64_t, Unfinished> functions_;
  std::unordered_map<uint32_t, Placed> placed_;
};

}  // namespace

Generated functions_from_probes(const CountedCode& code, const elf::Probes& probes) {
  std::vector<std::vector<Located>> by_body(code.bodies.all().size());
  for (const elf::Probes::Probe& probe : probes.all) {
    const Part* const part = code.bodies.part_at(probe.address);
    if (part == nullptr) continue;
    const auto index = static_cast<uint32_t>(part - code.bodies.parts().data());
    if (const std::optional<uint32_t> instruction =
            code.execution.of_part(index).index_of(probe.address))
      by_body[part->body].push_back({&probe, index, *instruction});
  }
  Generated generated;
  generated.functions.resize(by_body.size());
  for_each_index(by_body.size(), 8, [&](size_t body) {
    generated.functions[body] = ProbeCounter(code, probes).run(body, by_body[body]);
  });
  return generated;
}

}  // namespace profmill::sample
