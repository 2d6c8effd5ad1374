// Finds the sections of a raw profile, and decodes their rows.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "instr/formats/pieces.h"

namespace profmill::instr {

bool is_raw(std::string_view start);

/// A row of the record section. Its pointers are already offsets into their sections.
struct RawRecord {
  uint64_t name_hash = 0;
  uint64_t hash = 0;
  uint64_t counters_offset = 0;
  uint64_t bitmap_offset = 0;
  uint64_t address = 0;
  uint32_t counters = 0;
  uint32_t bitmap_size = 0;
  bool has_sites = false;

  bool operator==(const RawRecord&) const = default;
};

struct RawVtable {
  uint64_t address = 0;
  uint64_t name_hash = 0;
  uint32_t size = 0;
};

class RawLayout {
 public:
  /// Moves `in` from the magic number to the value blocks.
  explicit RawLayout(ByteCursor& in);

  size_t record_count() const { return records_.remaining() / record_size_; }
  RawRecord record(size_t index) const;
  std::vector<RawVtable> vtables() const;

  /// Whether it has only counters, and its binary has the records.
  bool is_correlated() const { return record_count() == 0 && !counters.at_end(); }
  /// Decodes the rows that such a binary has. Their pointers are addresses, and the two sections
  /// start at these.
  std::vector<RawRecord> records_in(std::string rows, uint64_t counters_address,
                                    uint64_t bitmaps_address) const;

  ByteOrder order;
  unsigned version = 0;
  uint64_t flags = 0;
  bool has_uniform_counters = false;
  ByteCursor binary_ids;
  ByteCursor counters;
  ByteCursor bitmaps;
  ByteCursor names;
  ByteCursor vtable_names;

 private:
  uint64_t pointer(ByteCursor& in) const;
  void read_sections(ByteCursor& in);
  RawRecord decode_record(ByteCursor in, uint64_t counters_base, uint64_t bitmaps_base) const;

  size_t pointer_size_ = 8;
  size_t record_size_ = 0;
  uint64_t counter_delta_ = 0;
  uint64_t bitmap_delta_ = 0;
  ByteCursor records_;
  ByteCursor vtables_;
};

}  // namespace profmill::instr
