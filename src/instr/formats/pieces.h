// What raw and indexed files share.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include <boost/endian/conversion.hpp>

#include "instr/model/parsed_input.h"
#include "util/buffer.h"
#include "util/byte_cursor.h"

namespace profmill::instr {

inline uint64_t padding_of(uint64_t size) {
  return (8 - size % 8) % 8;
}

/// A raw file has the byte order of the machine that wrote it.
struct ByteOrder {
  bool reversed = false;

  template <class Number>
  Number operator()(Number stored) const {
    return reversed ? boost::endian::endian_reverse(stored) : stored;
  }
};

/// Splits a version word, and refuses unknown flags.
std::pair<unsigned, uint64_t> read_version(ByteCursor& in, ByteOrder order);

/// Appends `count` counters of eight bytes.
void read_counters(ByteCursor& in, uint64_t count, ByteOrder order, Counters& counters);

/// Reads all of `in`, a list of names in chunks that may be compressed.
std::vector<NameId> read_name_blob(ByteCursor in, NameTable& names, uint64_t max_size);
void write_name_blob(const std::vector<NameId>& listed, const NameTable& names, Buffer& out);

/// Reads all of `in`.
std::vector<std::string> read_binary_ids(ByteCursor in, ByteOrder order);
void write_binary_ids(const std::set<std::string>& ids, Buffer& out);

/// A trace as files store it, with the hashes of its functions.
struct StoredTrace {
  uint64_t weight = 1;
  std::vector<uint64_t> hashes;
};

/// Gives the input these traces. Call it once all records have been read.
void add_traces(std::span<const StoredTrace> stored, ParsedInput& parsed, NameTable& names);

/// Appends the sites of the record that is being read.
void read_value_block(ByteCursor& in, ByteOrder order, RecordList& records);
void write_value_block(const Record& record, Buffer& out);

}  // namespace profmill::instr
