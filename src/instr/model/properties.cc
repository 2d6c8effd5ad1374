#include "instr/model/properties.h"

#include <utility>

#include "names/demangle.h"
#include "util/counts.h"
#include "util/fail.h"

namespace profmill::instr {
namespace {

/// The older mangling ends in `17h`, sixteen digits and `E`.
bool is_rust(std::string_view name) {
  constexpr size_t ending = 20;
  if (!name.starts_with('_')) name.remove_prefix(file_prefix_of(name).size());
  return name.starts_with("_R") || (name.starts_with("_ZN") && name.size() > ending &&
                                    name.substr(name.size() - ending).starts_with("17h"));
}

}  // namespace

void Properties::require_mixable(const std::string& own_name, const Properties& other,
                                 const std::string& other_name) const {
  const auto refuse = [&](bool ours_is_first, std::string_view first, std::string_view second) {
    fail("{} has {}, but {} has {}; such profiles cannot be merged", own_name,
         ours_is_first ? first : second, other_name, ours_is_first ? second : first);
  };
  if (!memprof_digest.empty() && !other.memprof_digest.empty() &&
      memprof_digest != other.memprof_digest) {
    fail(
        "{} and {} have different MemProf sections, which cannot be merged; index their raw heap "
        "profiles together",
        own_name, other_name);
  }
  if (!describes_counters || !other.describes_counters) return;
  if ((front_end && other.has(flag::ir)) || (other.front_end && has(flag::ir))) {
    refuse(front_end, "front-end instrumentation", "IR instrumentation");
  }
  if (has(flag::byte_coverage) != other.has(flag::byte_coverage))
    refuse(has(flag::byte_coverage), "coverage bytes", "counts");
  constexpr uint64_t blocks = flag::entry_first | flag::loop_entries;
  if ((has(flag::entry_only) && other.has(blocks)) ||
      (other.has(flag::entry_only) && has(blocks))) {
    refuse(has(flag::entry_only), "only function entries", "counters for blocks");
  }
}

Properties Properties::mixing_traits() const {
  return {.flags = flags,
          .describes_counters = describes_counters,
          .front_end = front_end,
          .memprof_digest = memprof_digest};
}

void Properties::join(const Properties& other) {
  if (format != other.format) format.reset();
  binary_ids.insert(other.binary_ids.begin(), other.binary_ids.end());
  vtable_names.insert(other.vtable_names.begin(), other.vtable_names.end());
  trace_figures = {saturating_add(trace_figures.runs, other.trace_figures.runs),
                   trace_figures.offered + other.trace_figures.offered,
                   trace_figures.shortened + other.trace_figures.shortened};
  if (memprof.empty()) memprof = other.memprof;
  if (memprof_digest.empty()) memprof_digest = other.memprof_digest;

  if (describes_counters && !other.describes_counters) return;
  if (other.describes_counters && !std::exchange(describes_counters, true)) {
    flags = 0;
    front_end = has_unstated_version = false;
    stated_versions.clear();
  }
  flags |= other.flags;
  front_end |= other.front_end;
  stated_versions.insert(other.stated_versions.begin(), other.stated_versions.end());
  has_unstated_version |= other.has_unstated_version;
  has_wide_hashes |= other.has_wide_hashes;
  has_wide_rust_hashes |= other.has_wide_rust_hashes;
  has_narrow_hashes |= other.has_narrow_hashes;
  has_cleared_hashes |= other.has_cleared_hashes;
}

void Properties::note_hash(uint64_t hash, std::string_view name) {
  const bool is_wide = hash >> 60 != 0;
  if (is_rust(name)) {
    has_wide_rust_hashes |= is_wide;
    return;
  }
  has_wide_hashes |= is_wide;
  has_narrow_hashes = true;
  // A small function's hash is ten codes of six bits, each below 32, in every release. A large
  // one's is an MD5 hash.
  constexpr uint64_t top_bit_of_each_code = 0x0820'8208'2082'0820;
  has_cleared_hashes |= (hash & top_bit_of_each_code) != 0;
}

void Properties::end_hashes() {
  if (has_wide_hashes) has_narrow_hashes = has_cleared_hashes = false;
}

std::set<unsigned> Properties::suggested_versions() const {
  std::set<unsigned> versions = stated_versions;
  if (!has_unstated_version && !versions.empty()) return versions;
  if (has(flag::ir) || has_wide_hashes) versions.insert(12);
  if (!has(flag::ir) && (has_cleared_hashes || (has_narrow_hashes && !has_wide_hashes)))
    versions.insert(13);
  // Rust's MC/DC data needs 12 or more.
  if (has_wide_rust_hashes && (versions.empty() || *versions.rbegin() < 12)) versions.insert(12);
  if (versions.empty()) versions.insert(13);
  return versions;
}

}  // namespace profmill::instr
