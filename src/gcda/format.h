// A .gcda file is 32-bit words, in the byte order of the machine that ran the program:
//
//   magic, version, stamp, checksum (from GCC 12)
//   records: tag, length, payload      a summary; then each function, followed by its counters
//   a zero word
//
// A counter is two words, the low one first in either byte order. A program without a file system
// writes a *stream* instead: for each file its path, and then the file without a summary.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gcda/profile.h"
#include "util/buffer.h"

namespace profmill::gcda {

inline constexpr std::string_view suffix = ".gcda";

inline constexpr uint32_t file_magic = 0x67636461;
inline constexpr uint32_t stream_magic = 0x6763666e;
inline constexpr uint32_t summary_tag = 0xa1000000;
inline constexpr uint32_t function_tag = 0x01000000;
inline constexpr uint32_t first_counter_tag = 0x01a10000;
inline constexpr uint32_t counter_tag_step = 0x20000;

/// AutoFDO's files have the same magic number, but other versions.
bool is_file(std::string_view start);
bool is_autofdo(std::string_view start);
bool is_stream(std::string_view start);

struct ParsedFile {
  /// Without a name and an account.
  ObjectFile object;
  bool has_summary = false;
  /// In a stream: where it belongs, relative to the output folder.
  std::string path;
};

/// These throw Error, with the place and cause, if anything is bad.
ParsedFile read_file(std::string_view bytes);
std::vector<ParsedFile> read_stream(std::string_view bytes);

/// No site may have more values than it has room for.
Buffer write_file(const ObjectFile& object);

}  // namespace profmill::gcda
