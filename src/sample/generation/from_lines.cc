#include <algorithm>
#include <atomic>
#include <functional>
#include <ranges>

#include "sample/generation/function_builder.h"
#include "sample/generation/functions.h"
#include "util/parallel.h"

namespace profmill::sample {
namespace {

struct Discriminator {
  uint32_t base = 0;
  /// One run of the instruction stands for so many of its line, as in a vectorised loop.
  uint32_t factor = 1;
  /// Which copy of the line it is, as in an unrolled loop.
  uint32_t copy = 0;
};

/// Clang packs numbers from the low end. A set bit 0 is a whole 0. Otherwise bits 1 to 5 hold the
/// value and, if bit 6 is set, the next seven bits go on with it.
uint32_t take_component(uint32_t& bits) {
  if ((bits & 1) != 0) {
    bits >>= 1;
    return 0;
  }
  const bool is_long = (bits & 0x40) != 0;
  const uint32_t value = (bits >> 1 & 0x1f) | (is_long ? bits >> 2 & 0xfe0 : 0);
  bits >>= is_long ? 14 : 7;
  return value;
}

Discriminator decode(uint32_t bits, elf::Compiler compiler, bool is_flow_sensitive) {
  if (compiler == elf::Compiler::gcc_from_16)
    return {bits & 0xff, std::max(1U, bits >> 8 & 0x7f), bits >> 15 & 0x7ff};
  if (compiler != elf::Compiler::clang || is_flow_sensitive) return {bits};
  const uint32_t base = take_component(bits);
  return {base, std::max(1U, take_component(bits))};
}

/// Where an instruction is in the source of its function.
struct Position {
  uint32_t scope = 0;
  elf::SourceLine line;
};

class LineCounter {
 public:
  LineCounter(const CountedCode& code, elf::SourceMap& sources)
      : code_(code),
        sources_(sources),
        parts_(code.bodies.parts()),
        scopes_(sources.functions().size()),
        positions_(parts_.size()) {}

  Generated run() {
    std::vector<size_t> wanted;
    for (size_t i = 0; i < parts_.size(); ++i) {
      const std::optional<uint32_t> source = parts_[i].source;
      if (source && !code_.execution.of_part(i).instructions.empty()) wanted.push_back(*source);
    }
    std::ranges::sort(wanted);
    wanted.erase(std::ranges::unique(wanted).begin(), wanted.end());
    sources_.read_scopes(wanted, std::bind_front(&LineCounter::locate, this));

    Generated generated{.lacks_start_lines = lacks_start_lines_};
    generated.functions.resize(code_.bodies.all().size());
    for_each_index(generated.functions.size(), 8, [&](size_t body) {
      if (code_.execution.of_body(body).is_touched)
        generated.functions[body].push_back(build(body));
    });
    return generated;
  }

 private:
  /// A scope, without what is needed only to find its instructions.
  struct Frame {
    std::string_view name;
    uint32_t start_line = 0;
    uint32_t caller = 0;
    elf::SourceLine call;
  };

  /// What a scope has become in the function that is being built.
  struct Placed {
    FunctionBuilder::Node node = FunctionBuilder::root;
    uint64_t copy = 0;
    bool is_known = false;
  };

  /// Each scope paints its ranges over those of its caller.
  void locate(size_t function, std::span<const elf::Scope> scopes, const elf::LineTable& lines) {
    const elf::SourceFunction& source = sources_.functions()[function];
    for (const elf::Scope& scope : scopes)
      scopes_[function].push_back({scope.name, scope.start_line, scope.caller, scope.call});
    const auto own_part = [&](uint64_t address) -> std::optional<size_t> {
      const Part* const part = code_.bodies.part_at(address);
      if (part == nullptr || part->source != function) return std::nullopt;
      return static_cast<size_t>(part - parts_.data());
    };
    for (const elf::AddressRange& range : source.ranges) {
      const std::optional<size_t> part = own_part(range.begin);
      if (!part || !positions_[*part].empty()) continue;
      for (const elf::Instruction& instruction : code_.execution.of_part(*part).instructions)
        positions_[*part].push_back({.line = lines.at(instruction.address)});
    }
    for (uint32_t scope = 1; scope < scopes.size(); ++scope) {
      for (const elf::AddressRange& range : scopes[scope].ranges) {
        if (const std::optional<size_t> part = own_part(range.begin)) paint(*part, range, scope);
      }
    }
    // Code that the compiler made up has no line at all, and needs none to start from.
    if (source.compiler == elf::Compiler::clang && scopes.size() > 1 &&
        std::ranges::none_of(scopes, &elf::Scope::start_line))
      lacks_start_lines_ = true;
  }

  void paint(size_t part, const elf::AddressRange& range, uint32_t scope) {
    const std::span instructions = code_.execution.of_part(part).instructions;
    auto i = static_cast<size_t>(
        std::ranges::lower_bound(instructions, range.begin, {}, &elf::Instruction::address) -
        instructions.begin());
    for (; i < positions_[part].size() && instructions[i].address < range.end; ++i)
      positions_[part][i].scope = scope;
  }

  /// GCC's format has its own rule for the suffixes of clones, such as `.constprop.0`.
  NameId name_of(size_t index) const {
    const CodeBody& body = code_.bodies.all()[index];
    const bool cuts_suffix = body.compiler != elf::Compiler::clang && !code_.is_for_gcc;
    return code_.names.intern(cuts_suffix ? body.name.substr(0, body.name.find('.', 1))
                                          : body.name);
  }

  Discriminator discriminator_of(const elf::SourceLine& line, elf::Compiler compiler) const {
    return decode(line.discriminator, compiler, code_.program.has_flow_sensitive_discriminators());
  }

  Location location_of(const elf::SourceLine& line, const Frame& frame,
                       elf::Compiler compiler) const {
    return {(line.line - frame.start_line) & max_line_offset,
            discriminator_of(line, compiler).base};
  }

  /// Makes the nodes for a scope and its callers, so that only scopes with instructions get one.
  const Placed& place(uint32_t scope, std::span<const Frame> frames, elf::Compiler compiler,
                      std::vector<Placed>& placed, FunctionBuilder& builder) const {
    std::vector<uint32_t> chain;
    for (uint32_t next = scope; !placed[next].is_known; next = frames[next].caller)
      chain.push_back(next);
    for (const uint32_t next : std::views::reverse(chain)) {
      const Frame& frame = frames[next];
      const Placed& caller = placed[frame.caller];
      constexpr uint64_t copies = 2053;  // a prime above the largest number of a copy
      placed[next] = {
          builder.inlinee(caller.node, location_of(frame.call, frames[frame.caller], compiler),
                          code_.names.intern(canonical_name(frame.name))),
          (caller.copy + discriminator_of(frame.call, compiler).copy) * copies, true};
    }
    return placed[scope];
  }

  void add_part(size_t part, uint32_t source, FunctionBuilder& builder) const {
    const Execution::PartCounts& counted = code_.execution.of_part(part);
    const bool lists_zeros = code_.execution.of_body(parts_[part].body).ranges > 0;
    const elf::Compiler compiler = sources_.functions()[source].compiler;
    const std::span<const Frame> frames = scopes_[source];
    std::vector<Placed> placed(frames.size());
    placed.front().is_known = true;
    // Clang looks for samples on line 0 too, but GCC has no such line.
    const auto has_line = [&](const Position& position) {
      return (position.line.line != 0 || compiler == elf::Compiler::clang) &&
             !frames[position.scope].name.empty();
    };
    for (size_t i = 0; i < counted.counts.size(); ++i) {
      const Position& position = positions_[part][i];
      const uint64_t count = counted.counts[i];
      if ((count == 0 && !lists_zeros) || !has_line(position)) continue;
      const Placed& where = place(position.scope, frames, compiler, placed, builder);
      const Discriminator discriminator = discriminator_of(position.line, compiler);
      builder.add_to_total(where.node, saturate(Uint128{count} * counted.instructions[i].length));
      builder.count_line(where.node, location_of(position.line, frames[position.scope], compiler),
                         where.copy + discriminator.copy,
                         saturate(Uint128{count} * discriminator.factor));
    }
    for (const auto& [instruction, callee, count] : counted.calls) {
      const Position& position = positions_[part][instruction];
      if (!has_line(position)) continue;
      builder.add_target(place(position.scope, frames, compiler, placed, builder).node,
                         location_of(position.line, frames[position.scope], compiler),
                         name_of(callee), count);
    }
  }

  uint64_t count_of_first_line(size_t part) const {
    const std::span positions = positions_[part];
    uint64_t largest = 0;
    for (size_t i = 0; i < positions.size(); ++i) {
      if (positions[i].scope == positions[0].scope && positions[i].line == positions[0].line)
        largest = std::max(largest, code_.execution.of_part(part).counts[i]);
    }
    return largest;
  }

  Function build(size_t body) const {
    FunctionBuilder builder(name_of(body));
    uint64_t first_count = 0;
    for (const uint32_t part : code_.bodies.all()[body].parts) {
      const std::optional<uint32_t> source = parts_[part].source;
      if (!source || positions_[part].empty()) continue;
      add_part(part, *source, builder);
      if (parts_[part].is_entry) first_count = std::max(first_count, count_of_first_line(part));
    }
    Function function = std::move(builder).finish(code_.names);
    function.head = code_.execution.of_body(body).head;
    // GCC takes a function that was never entered as cold, however hot its lines are.
    if (code_.is_for_gcc && function.head == 0 && function.samples() > 0)
      function.head = std::max<uint64_t>(1, first_count);
    return function;
  }

  const CountedCode& code_;
  elf::SourceMap& sources_;
  std::span<const Part> parts_;
  /// By source function.
  std::vector<std::vector<Frame>> scopes_;
  /// By part and instruction.
  std::vector<std::vector<Position>> positions_;
  std::atomic<bool> lacks_start_lines_ = false;
};

}  // namespace

Generated functions_from_lines(const CountedCode& code, elf::SourceMap& sources) {
  return LineCounter(code, sources).run();
}

}  // namespace profmill::sample
