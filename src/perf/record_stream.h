#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "io/input_stream.h"
#include "util/byte_cursor.h"

namespace profmill::perf {

enum class RecordType : uint32_t {
  mmap = 1,
  lost = 2,
  comm = 3,
  exit = 4,
  fork = 7,
  sample = 9,
  mmap2 = 10,
  lost_samples = 13,
  first_of_the_tool = 64,  ///< Those from here on are not the kernel's.
  attr = 64,
  tracing_data = 66,
  build_id = 67,
  finished_round = 68,
  auxtrace = 71,
  feature = 80,
  compressed = 81,
  compressed2 = 83,
  first_of_simpleperf = 32768,
  kernel_symbols = 32769,
  split = 32772,
  split_end = 32773,
  event_ids = 32774,
};

struct Record {
  RecordType type;
  uint16_t misc;
  /// With and without its header.
  ByteCursor whole;
  ByteCursor body;

  bool in_kernel() const { return (misc & 7) == 1 || (misc & 7) == 4; }
};

/// `whole` must be one record.
Record parse_record(ByteCursor whole);

/// Where a file's records are. Without a size they go on to the end, as in pipe mode.
struct DataSection {
  uint64_t offset = 0;
  std::optional<uint64_t> size;
  /// The most that compressed records may grow to.
  uint64_t max_plain_size = 0;
};

/// Calls `visit` on each record, decompressing and joining as needed. Only a block is in memory at
/// a time, so a record is valid only during its call.
void for_each_record(io::InputStream& stream, const DataSection& section,
                     const std::function<void(const Record&)>& visit);

}  // namespace profmill::perf
