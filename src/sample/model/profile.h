// The model of a sample profile, which every format reads into and writes from.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ledger/account.h"
#include "names/name_table.h"
#include "perf/steps.h"
#include "profmill/job.h"
#include "sample/model/gcov_extras.h"
#include "sample/model/tree.h"
#include "util/memory.h"

namespace profmill::sample {

/// A caller in a calling context, and where it makes the call.
struct Frame {
  NameId name = NameId::empty;
  Location call;

  bool operator==(const Frame&) const = default;
};

/// A top-level function or, in a context-sensitive profile, a function in one calling context.
struct Function {
  Tree tree;
  /// Outermost first.
  std::vector<Frame> callers;
  /// How often it was entered.
  uint64_t head = 0;
  /// When it was first sampled, which only gcov 3 records; 0 if that is not known.
  uint64_t timestamp = 0;
  Account account;

  const Entry& root() const { return tree.front(); }
  NameId name() const { return root().name; }
  uint64_t samples() const { return root().count; }
  bool has_key(NameId key_name, std::span<const Frame> key_callers) const {
    return name() == key_name && std::ranges::equal(callers, key_callers);
  }
};

static_assert(std::is_nothrow_move_constructible_v<Function>);

/// What is true of a profile as a whole.
struct Properties {
  bool contexts = false;
  /// Locations are pseudo-probe ids, and functions have checksums.
  bool probes = false;
  bool preinlined = false;
  /// Discriminators are flow-sensitive.
  bool flow_sensitive = false;
  /// A function without samples is not known to be cold.
  bool partial = false;
  /// Names are MD5 hashes; with `also_named`, only some are.
  bool hashed = false;
  bool also_named = false;
  /// Some name that is now a hash contained `.__uniq.`.
  bool hashed_unique_suffixes = false;
  /// How the file was laid out, or all files were.
  std::optional<Format> format;
  bool compressed_sections = false;
  bool split_layout = false;
  /// That of a single file in one of LLVM's binary formats.
  uint64_t binary_version = 0;
};

/// How samples are addressed. Profiles that differ in this cannot be merged or compared.
std::string_view addressing(const Properties& properties);

Measure measure_of(const Function& function);
Label label_of(const Function& function, const NameTable& names);

inline uint64_t size_estimate(const Function& function) {
  return function.tree.size();
}

inline void prefetch_contents(const Function& function) {
  prefetch(function.tree.data(), function.tree.size() * sizeof(Entry), 2048);
}

inline void prefetch_contents(const Function* function) {
  prefetch_contents(*function);
}

struct Profile {
  std::shared_ptr<NameTable> names;
  /// No two have the same name and callers.
  std::vector<Function> functions;
  Properties properties;
  /// Every function in the profiled binary, sampled or not; in no order.
  std::vector<NameId> symbols;
  GcovExtras gcov;
  /// Filled in by `hash_names`, so that patterns can still see the names: by the id of a hash, the
  /// name that it was made from, if any. No format writes this.
  std::vector<NameId> former_names;
  /// What recordings have given, until `generate_functions` turns it into functions.
  std::optional<perf::Recorded> recorded;
};

/// The order of names and contexts.
bool key_less(const Function& a, const Function& b, const NameTable& names);

/// The order in which functions are ranked and written: by falling total, then key.
inline bool is_hotter(const Function& a, const Function& b, const NameTable& names) {
  return a.samples() != b.samples() ? a.samples() > b.samples() : key_less(a, b, names);
}
void sort_hottest_first(Profile& profile);

/// Throws std::logic_error unless the trees are as tree.h says, and no two functions have one key.
void check_valid(const Profile& profile);

/// The function's name, or its context as in `main:3 @ f:1.2 @ g`.
std::string key_text(const Function& function, const NameTable& names);
std::string key_text(const Function& function, const std::function<std::string(NameId)>& spell);

/// Removes the function's own attributes, not those of its inlinees.
void remove_attributes(Function& function);

/// `3`, or `3.1` with a discriminator.
std::string location_text(Location location);

/// Whether the name has the suffix that `-funique-internal-linkage-names` adds.
inline bool has_unique_suffix(std::string_view name) {
  return name.find(".__uniq.") != std::string_view::npos;
}

/// LLVM's guess at how often a function or inlinee was entered: the samples at its first location.
uint64_t entry_estimate(const Entry& function);

/// Whether any function has an entry of this kind.
bool has_entries(const Profile& profile, EntryKind kind);

/// Each name that the functions use, in no order. Cheap for a small profile.
std::vector<NameId> distinct_names(const Profile& profile);

/// The same in order, and in parallel.
std::vector<NameId> used_names(const Profile& profile);

/// Both answers from one pass over the trees.
struct Inventory {
  std::vector<NameId> names;
  uint32_t kinds = 0;

  bool has(EntryKind kind) const { return (kinds >> static_cast<unsigned>(kind) & 1) != 0; }
};
Inventory inventory_of(const Profile& profile);

inline constexpr size_t entries_per_task = 16384;

/// The functions in runs of about that many entries.
std::vector<std::span<const Function>> batches_of(std::span<const Function> functions);

}  // namespace profmill::sample
