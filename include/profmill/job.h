// A job says what to read, what to do with it and what to write. Every command builds one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profmill/formats.h"

namespace profmill {

struct Input {
  /// A file, a folder, a tar or zip archive, a pipe, or `-` for standard input.
  std::string path;
  /// Multiplies every count.
  uint64_t weight = 1;
  /// The source that the fairness figures credit. With none, the input counts only in the totals.
  std::string source = "inputs";
  /// `match_renamed` takes its spellings from the input with the highest value, and among equals
  /// from the last.
  uint64_t recency = 0;
};

/// Chooses among the files of folders and archives, and labels them.
struct Selection {
  /// Globs. A file is read if it matches one of the first, when there are any, and none of the
  /// second.
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  /// Reads only the last so many by path, of each group and source.
  std::optional<size_t> latest;
  /// A pattern whose first group, or else whole match, in a file's path is its source.
  std::optional<std::string> source_by;
  /// Leaves out the inputs that are more days older than the newest of their output. An input's
  /// date is the last `YYYY-MM-DD` or `YYYYMMDD` in its path, and one without a date is a bad
  /// input.
  std::optional<uint64_t> max_age;
  /// For GCC's counters: each folder directly within an input is a run, and not the input itself.
  bool each_subfolder = false;
};

enum class FailureMode : uint8_t {
  any,   ///< A bad input fails its output.
  skip,  ///< A bad input is left out and listed, as long as one is valid.
};

struct Failures {
  /// By default `any`, or `skip` if there is a limit. Unless `any` is set, an empty file among raw
  /// instrumentation profiles is skipped: a process that was killed leaves one.
  std::optional<FailureMode> mode;
  /// Limits on bad inputs, for each output and for the job.
  std::optional<uint64_t> max_invalid;
  std::optional<Percent> max_invalid_share;

  bool skips_invalid() const {
    return mode ? mode == FailureMode::skip : max_invalid || max_invalid_share;
  }
};

/// A path that starts with the folder `old_prefix` is to start with `new_prefix`.
struct PathPrefix {
  std::string old_prefix;
  std::string new_prefix;
};

/// What the addresses in a text of ranges and branches count from.
enum class AddressBase : uint8_t {
  file,           ///< The start of the file.
  first_segment,  ///< The address of the first segment.
  code_segment,   ///< The page in which the first executable segment starts.
  zero,           ///< They are the binary's own.
};

struct Reading {
  /// Content decides the kind. If this is set, any other is a bad input.
  std::optional<ProfileKind> kind;
  /// The most that one input may hold after decompression.
  uint64_t max_input_size = uint64_t{16} << 30;
  /// Takes the discriminators of text and raw binary inputs as flow-sensitive.
  bool assume_flow_sensitive = false;
  /// How many low bits of flow-sensitive discriminators to keep.
  unsigned discriminator_bits = 32;
  bool drop_symbols = false;
  /// A file of `OLD NEW` lines, by which names are replaced.
  std::optional<std::string> remapping_file;
  /// ELF files, or folders of them, that hold the records of correlated raw profiles.
  std::vector<std::string> correlated_binaries;
  /// Folders that hold debug files as `.build-id/xx/rest.debug`.
  std::vector<std::string> debug_folders;
  /// For the paths in the names of instrumented static functions. The last one that fits applies.
  std::vector<PathPrefix> path_prefixes;

  /// ELF files, or folders of them. Recordings among the inputs become sample profiles of these.
  std::vector<std::string> profiled_binaries;
  /// The events of recordings to add up. With none, all samples must be of one event.
  std::vector<std::string> events;
  /// By default, the one that fits the binary's code best.
  std::optional<AddressBase> address_base;
  /// Adds every function of those binaries to the symbol list.
  bool lists_symbols = false;
};

struct Share {
  std::string source;
  /// If every source has one, they are relative and need not add up to 100%.
  Percent part;
};

struct Merging {
  /// Scales each source so that it gives its share of the samples.
  std::vector<Share> shares;
  /// Moves counts from older spellings of a name to the last input's.
  bool match_renamed = false;
  /// Halves an input's counts for each so many days of its age; see `Selection::max_age`.
  std::optional<uint64_t> half_life;
  /// Before that, scales the inputs of each source to equal totals.
  bool normalize = false;
  /// An input is bad if less of its functions are in the other inputs of its output and source.
  std::optional<Percent> screen;
  /// How many temporal traces to keep, by default 100; and how many functions of each, by default
  /// 10,000.
  std::optional<uint64_t> most_traces;
  std::optional<uint64_t> longest_trace;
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
  /// Makes both lists redact. Then `keep_patterns` is an allow-list: every other name goes.
  bool drop_everywhere = false;
  /// Drops the functions of an instrumentation profile that never ran.
  bool sparse = false;
  /// Drops each group of this many or more functions with equal bodies.
  std::optional<size_t> icf_group_size;
  bool remove_call_targets = false;
  /// Keeps this many of each line's hottest call targets.
  std::optional<size_t> max_call_targets;

  /// Every name or path that matches, as stored or demangled, is in nothing that the job writes.
  /// This is applied just before `keep_patterns`.
  std::vector<std::string> redact_patterns;
  /// Files with one such pattern per line.
  std::vector<std::string> redact_lists;
  /// Drops the names of vtables and, from a sample profile, their counts.
  bool drop_vtables = false;
  /// Drops the functions that this ELF file lacks. This is applied just after `drop_patterns`.
  std::optional<std::string> only_in;
};

/// Applied after the passes, in the order of the fields.
struct Budgets {
  /// Keeps this many of the hottest functions.
  std::optional<size_t> keep;
  /// Keeps the fewest functions that hold this share of the samples that are left.
  std::optional<Percent> keep_samples;
  /// Keeps the most functions with which the output has at most this many bytes.
  std::optional<uint64_t> output_size;
  /// Spends each so that the worst-off source keeps as much as it can.
  bool fair = false;

  bool any() const { return keep || keep_samples || output_size; }
};

/// What a result must meet to be written.
struct Gates {
  bool allow_empty = false;
  uint64_t min_functions = 0;
  /// Of each source's samples.
  std::optional<Percent> min_retained;
  /// A profile that the result must be this similar to. For a batch it may be a folder of them.
  std::optional<std::string> baseline;
  std::optional<Percent> min_overlap;
  /// A result that is not similar enough passes with a warning: if the baseline's file is so many
  /// days old, or in any case.
  std::optional<uint64_t> baseline_expires;
  bool accept = false;
  /// Of the recorded samples in the profiled binaries: those that were valid and had debug
  /// information.
  std::optional<Percent> min_attributed;
};

struct Encoding {
  /// By default the output's name decides, and then the inputs.
  std::optional<Format> format;
  /// By default that of gcov inputs, else 2.
  std::optional<GcovVersion> gcov_version;
  /// The major release of the GCC that is to read it, which also decides the version.
  std::optional<unsigned> gcc_release;

  /// By default the highest that the inputs call for.
  std::optional<unsigned> indexed_version;

  /// For extbinary. Those that are not set follow the inputs.
  bool use_md5 = false;
  std::optional<bool> compress_sections;
  std::optional<bool> partial;
  std::optional<bool> split_layout;
  /// A file of names to add to the symbol list.
  std::optional<std::string> symbols_file;
};

/// Writes each input, or each group of them, to an output of its own.
struct Batch {
  /// If it is named like an archive, such as `out.tar.zst` or `out.zip`, and no folder is there,
  /// the outputs become members of that archive.
  std::string folder;
  /// A pattern whose first group, or else whole match, in a file's path names its output.
  std::optional<std::string> group_by;
  /// By default a file keeps its codec, and a group has none.
  std::optional<Codec> codec;
  /// Makes even the outputs that are up to date.
  bool force = false;
  /// Lets an output replace its own input. Not for groups.
  bool in_place = false;
  /// Removes the outputs of earlier runs that this job would not make, unless they have changed.
  bool prune = false;
};

/// Spreads a job over machines that share a file system.
struct Sharding {
  static constexpr size_t most = 100'000;

  size_t count = 1;
  /// The part of the work to do, from 0. With none, this is the final step, which joins the parts.
  std::optional<size_t> index;
  /// Where the shards leave their parts.
  std::string parts_folder;
};

struct Job {
  static constexpr size_t most_threads = 4096;

  /// In order: where records conflict, the earlier input wins.
  std::vector<Input> inputs;
  Selection selection;
  Failures failures;
  Reading reading;
  Merging merging;
  Passes passes;
  Budgets budgets;
  Gates gates;
  Encoding encoding;
  /// `-` is standard output. With none, only the ledger is made.
  std::optional<std::string> output;
  /// In place of `output`.
  std::optional<Batch> batch;

  /// Patterns of the functions whose fates the ledger is to list.
  std::vector<std::string> explain;

  std::optional<Sharding> sharding;

  /// 0 uses every core that the process may.
  size_t threads = 0;
  /// Bounds the inputs in flight, by their size after decompression. One is always let through.
  std::optional<uint64_t> max_memory;
  /// Only plans: the ledgers list the inputs and outputs, and nothing is written.
  bool dry_run = false;

  bool is_shard() const { return sharding && sharding->index; }
};

}  // namespace profmill
