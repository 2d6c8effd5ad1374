// A job says what to read, what to do with it and what to write. Every command builds one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace profmill {

enum class Format : uint8_t { text, extbinary, binary, gcov };

constexpr std::string_view name_of(Format format) {
  switch (format) {
    case Format::text:
      return "text";
    case Format::extbinary:
      return "extbinary";
    case Format::binary:
      return "binary";
    case Format::gcov:
      return "gcov";
  }
  return "";
}

enum class Codec : uint8_t { none, gzip, bzip2, xz, zstd };

constexpr std::string_view name_of(Codec codec) {
  switch (codec) {
    case Codec::none:
      return "none";
    case Codec::gzip:
      return "gzip";
    case Codec::bzip2:
      return "bzip2";
    case Codec::xz:
      return "xz";
    case Codec::zstd:
      return "zstd";
  }
  return "";
}

/// The values are those in the file's header.
enum class GcovVersion : uint32_t { legacy = 0x3430372a, v1 = 1, v2 = 2, v3 = 3 };

constexpr std::string_view name_of(GcovVersion version) {
  switch (version) {
    case GcovVersion::legacy:
      return "legacy";
    case GcovVersion::v1:
      return "1";
    case GcovVersion::v2:
      return "2";
    case GcovVersion::v3:
      return "3";
  }
  return "";
}

/// Each release of GCC, from 7 on, reads exactly one version.
constexpr GcovVersion gcov_version_for(unsigned gcc_release) {
  if (gcc_release <= 11) return GcovVersion::v1;
  return gcc_release <= 15 ? GcovVersion::v2 : GcovVersion::v3;
}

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
  /// Takes the discriminators of text and raw binary inputs as flow-sensitive.
  bool assume_flow_sensitive = false;
  /// How many low bits of flow-sensitive discriminators to keep.
  unsigned discriminator_bits = 32;
  bool drop_symbols = false;
  /// A file of `OLD NEW` lines, by which names are replaced.
  std::optional<std::string> remapping_file;
};

/// What to do with calling contexts whose total is below the cold threshold.
struct ColdContexts {
  bool trim = false;
  bool merge = false;
  /// How many frames a merged context keeps.
  size_t frames = 1;
  /// By default, the count at which the profile's summary reaches 99.9999%.
  std::optional<uint64_t> threshold;
};

enum class Layout : uint8_t {
  unchanged,
  nest,  ///< Each context becomes an inlinee of its caller.
  flat,  ///< Each context and inlinee is added to a top-level function.
};

/// Applied in the order of the fields.
struct Passes {
  ColdContexts cold_contexts;
  Layout layout = Layout::unchanged;
  /// When nesting, also adds each inlinee to a top-level function.
  bool copy_to_base = false;

  /// POSIX extended patterns. A function stays if it matches one of the first, when there are any,
  /// and none of the second.
  std::vector<std::string> keep_patterns;
  std::vector<std::string> drop_patterns;
  /// Matches the patterns against readable C++ and Rust names.
  bool demangle = false;
  /// Makes `drop_patterns` reach inlined copies and call targets too.
  bool drop_everywhere = false;
  /// Drops each group of this many or more functions with equal bodies.
  std::optional<size_t> icf_group_size;
  bool remove_call_targets = false;
  /// Keeps this many of each line's hottest call targets.
  std::optional<size_t> max_call_targets;
  /// Keeps this many of the hottest functions.
  std::optional<size_t> keep;
  /// Keeps the most functions with which the output has at most this many bytes.
  std::optional<uint64_t> output_size_limit;
};

/// What a result must meet to be written.
struct Gates {
  bool allow_empty = false;
};

struct Encoding {
  /// By default the output's name decides, and then the inputs.
  std::optional<Format> format;
  /// By default that of gcov inputs, else 2.
  std::optional<GcovVersion> gcov_version;
  /// The major release of the GCC that is to read it, which also settles the version.
  std::optional<unsigned> gcc_release;

  /// For extbinary. Those that are not set follow the inputs.
  bool use_md5 = false;
  std::optional<bool> compress_sections;
  std::optional<bool> partial;
  std::optional<bool> split_layout;
  /// A file of names to add to the symbol list.
  std::optional<std::string> symbols_file;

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
