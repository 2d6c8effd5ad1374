// How two instrumentation profiles differ. They must share a name table. IR profiles are compared
// by either their context-sensitive records or their other ones, since those count different
// builds.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "instr/profile.h"
#include "profile/comparison.h"

namespace profmill::instr {

/// The figures of `llvm-profdata overlap` for the counters, or for one kind of value.
struct CountOverlap {
  Uint128 old_sum = 0;
  Uint128 new_sum = 0;
  /// From 0 to 1: the sum, over pairs of counts, of the smaller of their shares.
  double overlap = 0;
  /// The parts of `new_sum` whose record has another hash or shape, and whose name is new.
  Uint128 mismatched = 0;
  Uint128 only_new = 0;
};

/// The counters, and then each `ValueKind`.
using CountOverlaps = std::array<CountOverlap, 1 + value_kinds>;

struct RecordOverlap {
  std::string name;
  uint64_t hash = 0;
  size_t counters = 0;
  CountOverlaps counts;
};

struct EdgeOverlap {
  CountOverlaps counts;
  /// The records of the new profile, by what they found in the old one.
  uint64_t paired = 0;
  uint64_t mismatched = 0;
  uint64_t only_new = 0;
  /// The pairs that were asked for, each compared by itself.
  std::vector<RecordOverlap> listed;

  double figure() const { return counts[0].overlap; }
};

/// Whether to list a record, given its name and its largest new counter.
using ListRecord = std::function<bool(std::string_view, uint64_t)>;

/// Pairs counters by name, hash and position. Throws if the profiles could not be merged.
EdgeOverlap edge_overlap(const Profile& old_profile, const Profile& new_profile,
                         bool context_sensitive, const ListRecord& is_listed = {});

/// The same pairs, function by function. Its `similarity` is not meant for counters.
Comparison compare(const Profile& old_profile, const Profile& new_profile, bool context_sensitive);

/// The edge overlap, which is of the context-sensitive records only if no other has a count.
double similarity_for_gate(const Profile& old_profile, const Profile& new_profile);

}  // namespace profmill::instr
