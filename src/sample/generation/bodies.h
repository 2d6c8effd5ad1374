// Divides a program's code into the top-level functions of its profile.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "elf/source_map.h"

namespace profmill::sample {

/// A stretch of code that belongs to one function.
struct Part {
  uint64_t begin = 0;
  uint64_t end = 0;
  uint32_t body = 0;
  /// An index into the source map's functions; none if only a symbol describes it.
  std::optional<uint32_t> source;
  /// A branch to its start is a call, and not a jump from another part.
  bool is_entry = false;
};

/// The code whose counts form one function of the profile.
struct CodeBody {
  std::string_view name;
  elf::Compiler compiler = elf::Compiler::clang;
  std::vector<uint32_t> parts;
};

class Bodies {
 public:
  /// With `adds_symbols`, a function that the DWARF lacks is taken from its symbol.
  Bodies(const elf::Program& program, const elf::SourceMap& sources, bool adds_symbols);

  /// By address. They do not overlap.
  std::span<const Part> parts() const { return parts_; }
  std::span<const CodeBody> all() const { return bodies_; }

  /// Null if no function has the address.
  const Part* part_at(uint64_t address) const;

 private:
  std::vector<Part> parts_;
  std::vector<CodeBody> bodies_;
};

/// The name without a last `.llvm.N`, and then without a last `.part.N`, as Clang looks it up.
std::string_view canonical_name(std::string_view name);

}  // namespace profmill::sample
