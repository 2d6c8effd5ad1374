// A job says what to read, what to do with it and what to write. Every command builds one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace profmill {

enum class Format : uint8_t { text, extbinary, gcov };

constexpr std::string_view name_of(Format format) {
  switch (format) {
    case Format::text:
      return "text";
    case Format::extbinary:
      return "extbinary";
    case Format::gcov:
      return "gcov";
  }
  return "";
}

enum class Codec : uint8_t { none, gzip, bzip2, xz, zstd };

/// The values are those in the file's header.
enum class GcovVersion : uint32_t { legacy = 0x3430372a, v1 = 1, v2 = 2 };

struct Input {
  /// A file, a folder, a pipe, or `-` for standard input.
  std::string path;
  /// Multiplies every count.
  uint64_t weight = 1;
  /// The source that the fairness figures credit. With none, the input counts only in the totals.
  std::string source = "inputs";
  /// Adds nothing, and only credits `source` with the functions that earlier inputs gave.
  bool labels_only = false;
};

struct Reading {
  /// The most that one input may hold after decompression.
  uint64_t max_input_size = uint64_t{16} << 30;
  /// Takes an empty file as a profile without functions, where it would be an error.
  bool accept_empty = false;
};

/// Applied in the order of the fields.
struct Passes {
  /// POSIX extended patterns. A function stays if it matches one of the first, when there are any,
  /// and none of the second.
  std::vector<std::string> keep_patterns;
  std::vector<std::string> drop_patterns;
  /// Drops each group of this many or more functions with equal bodies.
  std::optional<size_t> icf_group_size;
  bool remove_call_targets = false;
  /// Keeps this many of the hottest functions.
  std::optional<size_t> keep;
};

/// What a result must meet to be written.
struct Gates {
  bool allow_empty = false;
};

struct Encoding {
  /// By default the output's name decides, and then the inputs.
  std::optional<Format> format;
  std::optional<GcovVersion> gcov_version;
  /// Writes text as the ChromeOS scripts pass it on: no trailing spaces, and `!Flat` marks kept.
  bool like_scripts = false;
};

struct Job {
  /// In order: where records conflict, the earlier input wins.
  std::vector<Input> inputs;
  Reading reading;
  Passes passes;
  Gates gates;
  Encoding encoding;
  /// `-` is standard output. With none, only the ledger is made.
  std::optional<std::string> output;
  /// 0 uses every core.
  size_t threads = 0;
};

}  // namespace profmill
