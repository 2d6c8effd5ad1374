#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/input_stream.h"
#include "names/name_table.h"
#include "perf/elf_files.h"
#include "perf/replay.h"
#include "profmill/warning.h"

namespace profmill::perf {

/// The name of a file or method that is not known. Its samples count like any others.
inline constexpr std::string_view unknown = "unknown";

/// One event at one instruction.
struct Place {
  NameId dso = NameId::empty;
  NameId method = NameId::empty;
  NameId event = NameId::empty;
  /// From the method's start; in an unknown method, the address in the file.
  uint64_t offset = 0;

  bool operator==(const Place&) const = default;
};

/// The sum of the periods of a place's samples.
struct Row {
  Place place;
  Total total;
};

struct Recording {
  std::string architecture;
  /// A place may occur more than once.
  std::vector<Row> rows;
  /// Why files that have samples have no symbols.
  std::vector<std::string> missing_symbols;
};

/// Reads a simpleperf or Linux perf recording. Each sample is charged to its own address, not to
/// its callers. Throws Error, with the offset and cause but without the path, if any part of it is
/// bad.
Recording read_recording(io::InputStream& stream, uint64_t max_size, NameTable& names,
                         ElfFiles& elf_files, Warnings& warnings);

}  // namespace profmill::perf
