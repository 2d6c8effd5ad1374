// Runs a DWARF line program, of version 2 to 5. libdw has an interpreter too, but it rejects a
// whole table for one discriminator of more than 24 bits, and flow-sensitive builds have those.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace profmill::elf {

struct SourceLine {
  uint32_t line = 0;
  uint32_t discriminator = 0;

  bool operator==(const SourceLine&) const = default;
};

class LineTable {
 public:
  LineTable() = default;

  /// Reads the program at `offset` of the section `.debug_line`. Code that starts below
  /// `first_address` was dropped by the linker, and is left out. Throws Error if it is damaged.
  LineTable(std::string_view section, uint64_t offset, uint64_t first_address);

  /// That of the last row at or before the address; line 0 if no row covers it.
  SourceLine at(uint64_t address) const;

 private:
  class Interpreter;

  struct Row {
    uint64_t address = 0;
    SourceLine source;
  };

  /// Rows for one stretch of code.
  struct Sequence {
    uint64_t begin = 0;
    uint64_t end = 0;
    size_t first_row = 0;
    size_t end_row = 0;
  };

  std::vector<Row> rows_;
  /// By address.
  std::vector<Sequence> sequences_;
};

}  // namespace profmill::elf
