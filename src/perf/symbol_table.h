#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "elf/file.h"

namespace profmill::perf {

class SymbolTable {
 public:
  struct Symbol {
    uint64_t address = 0;
    uint64_t size = 0;
    size_t name_offset = 0;
    size_t name_size = 0;
  };

  void reserve(size_t symbols, size_t name_bytes) {
    symbols_.reserve(symbols_.size() + symbols);
    names_.reserve(names_.size() + name_bytes);
  }

  /// Of several symbols at one address, the one that is added last is found.
  void add(uint64_t address, uint64_t size, std::string_view name) {
    symbols_.push_back({address, size, names_.size(), name.size()});
    names_ += name;
  }

  /// Call between `add` and `find`.
  void sort();

  /// Only the last symbol that starts at or before `address` counts, as in simpleperf. Null if that
  /// one ends too early.
  const Symbol* find(uint64_t address) const;

  const std::vector<Symbol>& all() const { return symbols_; }
  std::string_view name_of(const Symbol& symbol) const {
    return std::string_view(names_).substr(symbol.name_offset, symbol.name_size);
  }

 private:
  std::vector<Symbol> symbols_;
  std::string names_;
};

/// Adds the functions of a /proc/kallsyms listing. Each ends where the next starts.
void add_kallsyms(std::string_view text, SymbolTable& symbols);

/// Adds the functions of a `perf-PID.map` file, which a just-in-time compiler has written.
void add_symbol_map(std::string_view text, SymbolTable& symbols);

/// A file that holds code.
struct Binary {
  enum class Type : uint32_t { kernel, module, elf, dex, symbol_map, other };

  Type type = Type::elf;
  /// Of its first code: the address that its symbols use, and the offset in the file or module.
  uint64_t first_address = 0;
  std::optional<uint64_t> first_offset;
  SymbolTable symbols;
  /// If the file itself has been read.
  std::vector<elf::Segment> segments;
};

}  // namespace profmill::perf
