// To keep a program small, a *correlated* build leaves the records and names out of its memory. Its
// raw profiles then hold only counters, and the rest must come from the binary: either from two
// sections that are not loaded, or from the debug information.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "elf/binaries.h"
#include "instr/formats/raw_layout.h"

namespace profmill::instr {

/// What a binary says about its counters.
struct Correlation {
  std::string path;
  uint64_t counters_address = 0;
  uint64_t counters_size = 0;
  uint64_t bitmaps_address = 0;

  /// From the sections: rows whose layout only the raw profile's version tells, and their names.
  std::string rows;
  std::string name_blob;

  /// From the debug information.
  std::vector<RawRecord> described;
  std::vector<std::string> described_names;

  bool has_records() const { return !rows.empty() || !described.empty(); }

  /// One for each place in the counters.
  std::vector<RawRecord> records_for(const RawLayout& layout) const;
};

/// Throws Error, which names the binary, if it is damaged.
const Correlation& correlation_of(const elf::Binary& binary);

/// That of the binary which wrote a raw profile with these ids and so many bytes of counters.
/// Throws Error if there is no such binary, or if it cannot be told which.
const Correlation& find_correlation(const elf::Binaries* binaries,
                                    std::span<const std::string> binary_ids,
                                    uint64_t counters_size);

}  // namespace profmill::instr
