#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "names/name_table.h"
#include "profmill/job.h"

namespace profmill::instr {

/// The high half of a binary file's version word.
namespace flag {
inline constexpr uint64_t loop_entries = uint64_t{1} << 55;
inline constexpr uint64_t ir = uint64_t{1} << 56;
inline constexpr uint64_t context_sensitive = uint64_t{1} << 57;
inline constexpr uint64_t entry_first = uint64_t{1} << 58;
inline constexpr uint64_t correlated = uint64_t{1} << 59;
inline constexpr uint64_t byte_coverage = uint64_t{1} << 60;
inline constexpr uint64_t entry_only = uint64_t{1} << 61;
inline constexpr uint64_t memprof = uint64_t{1} << 62;
inline constexpr uint64_t temporal = uint64_t{1} << 63;

/// Those that change which blocks the counters stand for.
inline constexpr uint64_t placement = loop_entries | entry_first | entry_only;
}  // namespace flag

/// What the inputs offered, of which a profile may keep only some.
struct TraceFigures {
  /// How many runs the traces were drawn from.
  uint64_t runs = 0;
  uint64_t offered = 0;
  uint64_t shortened = 0;

  bool operator==(const TraceFigures&) const = default;
};

/// What is true of a profile as a whole.
struct Properties {
  /// Without `correlated` and `memprof`, which say only how a file is laid out.
  uint64_t flags = 0;
  /// False for a binary file without records, such as a library without instrumentation writes. Its
  /// flags and version say nothing about any counter, so it mixes with all others.
  bool describes_counters = true;
  /// Known to be from the front end. Text without a directive is not, and may join IR data.
  bool front_end = false;
  /// `binary` for raw and indexed files; none if the inputs differ.
  std::optional<Format> format;
  /// Of a single file, for `show`: "raw", "indexed" or "text", and its version.
  std::string file_format;
  unsigned file_version = 0;

  /// The indexed versions that the inputs call for. Raw version 10 and text do not say. For
  /// front-end data their hashes then decide: only Clang 22 and later clear the top four bits.
  std::set<unsigned> stated_versions;
  bool has_unstated_version = false;
  /// Some function has such bits, apart from Rust's. Those are for coverage, which any version
  /// serves.
  bool has_wide_hashes = false;
  bool has_wide_rust_hashes = false;
  /// Some input has functions of Clang and no such bits; and some such input would surely have had
  /// them before Clang 22.
  bool has_narrow_hashes = false;
  bool has_cleared_hashes = false;

  std::set<std::string> binary_ids;
  std::set<NameId> vtable_names;
  TraceFigures trace_figures;

  /// The MemProf section, as formats/memprof.h keeps it, and a digest of it. Both may be empty.
  std::string memprof;
  std::string memprof_digest;

  bool operator==(const Properties&) const = default;
  bool has(uint64_t flag) const { return (flags & flag) != 0; }

  /// Throws, naming both, if data with these properties cannot be added to data with the `other`.
  void require_mixable(const std::string& own_name, const Properties& other,
                       const std::string& other_name) const;
  void join(const Properties& other);
  /// Just what `require_mixable` looks at.
  Properties mixing_traits() const;

  /// A reader calls the first for each record of an input without a version, and then the second.
  void note_hash(uint64_t hash, NameId name, const NameTable& names) {
    // After the first few records, a narrow hash tells nothing new.
    if (!has_wide_hashes && (hash >> 60 != 0 || !has_cleared_hashes))
      note_hash(hash, names.text(name));
  }
  void note_hash(uint64_t hash, std::string_view name);
  void end_hashes();

  /// Each version that some input calls for.
  std::set<unsigned> suggested_versions() const;
};

}  // namespace profmill::instr
