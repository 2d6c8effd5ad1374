// What a perf.data file says about itself, before and after its records.
#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "io/input_stream.h"
#include "perf/processes.h"
#include "perf/symbol_table.h"
#include "util/byte_cursor.h"

namespace profmill::perf {

bool is_recording(std::string_view start);

/// The fields of a `perf_event_attr` that are needed.
struct Event {
  uint32_t type = 0;
  uint64_t config = 0;
  uint64_t period = 0;
  uint64_t sample_type = 0;
  uint64_t read_format = 0;
  uint64_t flags = 0;
  uint64_t branch_filter = 0;

  bool is_inherited() const { return (flags >> 1 & 1) != 0; }
  bool excludes_user() const { return (flags >> 4 & 1) != 0; }
  bool excludes_kernel() const { return (flags >> 5 & 1) != 0; }
  bool has_call_stacks() const { return (sample_type & 0x20) != 0; }
  /// Not if the stacks hold only some branches, such as calls: the ranges between those are wrong.
  bool has_branch_stacks() const {
    constexpr uint64_t any_branch = 1 << 3;
    return (sample_type & 0x800) != 0 && (branch_filter == 0 || (branch_filter & any_branch) != 0);
  }
  bool has_trailers() const { return (flags >> 18 & 1) != 0; }
};

struct Header {
  /// Written by Linux perf, and not by simpleperf.
  bool is_linux = false;
  std::vector<Event> events;
  std::unordered_map<uint64_t, uint32_t> events_by_id;

  // In a file, these are known only after the records.
  std::string architecture;
  std::vector<std::string> described_names;
  std::string event_type_info;
  std::map<std::string, std::string, std::less<>> build_ids;
  std::map<std::string, Binary, std::less<>> binaries;
  std::string kallsyms;

  /// Reads an attr and the ids of its counters, each to its end.
  void add_event(ByteCursor attr, ByteCursor ids);
  /// An id that is not listed belongs to the first event.
  uint32_t event_of(uint64_t id) const;
  std::string event_name(size_t event) const;
  /// Empty if the recording does not say.
  std::string build_id_of(const Mapping& mapping) const;
};

/// Reads a file's three parts in order, so that it can come from a pipe or a decoder.
class Container {
 public:
  /// Reads up to the first record.
  Container(io::InputStream& stream, Header& header);

  uint64_t data_offset() const { return data_offset_; }
  /// None in pipe mode, where records go on to the end.
  std::optional<uint64_t> data_size() const { return data_size_; }

  /// Call once the records have been consumed.
  void read_features();

 private:
  void read_events(uint64_t entry_size, uint64_t offset, uint64_t size);
  ByteCursor span_at(uint64_t offset, uint64_t size, const char* what);

  io::InputStream& stream_;
  Header& header_;
  uint64_t data_offset_ = 0;
  std::optional<uint64_t> data_size_;
  std::bitset<256> features_;
};

}  // namespace profmill::perf
