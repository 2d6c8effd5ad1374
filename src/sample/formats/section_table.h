// The table with which an extbinary file starts.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sample/formats/binary_layout.h"
#include "util/byte_cursor.h"

namespace profmill::sample::binary {

struct SectionEntry {
  Section type;
  uint64_t flags;
  /// At its row in the table.
  ByteCursor row;
  ByteCursor payload;

  bool has(uint64_t flag) const { return (flags & flag) != 0; }
};

struct SectionTable {
  uint64_t version = 0;
  std::vector<SectionEntry> sections;
};

/// Throws unless the sections fit the file.
SectionTable read_section_table(std::string_view bytes);

/// The table in the lines of `llvm-profdata show --show-sec-info-only`.
std::string describe_sections(std::string_view bytes);

}  // namespace profmill::sample::binary
