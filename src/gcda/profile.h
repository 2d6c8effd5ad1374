// The counters that a program built by GCC with `--coverage` or `-fprofile-generate` leaves: a
// folder with one .gcda file for each object file. Functions have no names there, so the object
// file is what has a name and an account, and what the rest of profmill counts as a function.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "gcda/outline.h"
#include "ledger/account.h"
#include "ledger/scale.h"
#include "names/name_table.h"

namespace profmill::gcda {

/// Counters are signed in the file.
inline constexpr uint64_t largest_count = std::numeric_limits<int64_t>::max();
inline constexpr uint64_t largest_in_summary = std::numeric_limits<uint32_t>::max();

/// A place at which the program notes values, such as the targets of an indirect call.
struct Site {
  /// Its place among the sites of its record.
  uint32_t index = 0;
  uint64_t total = 0;
  /// Some values were dropped for lack of room.
  bool is_cut = false;
  /// By value. GCC 9 has at most one, and its count is the lead over all others.
  std::map<uint64_t, uint64_t> counts;
};

/// The counters of one kind in one function.
struct Record {
  uint32_t function = 0;
  CounterKind kind{};
  std::vector<uint64_t> counters;
  /// In place of counters: the sites that were reached, by rising index.
  std::vector<Site> sites;
};

struct Summary {
  uint64_t runs = 0;
  /// The sum, over the runs, of the largest arc counter in the whole program. GCC derives from it
  /// what is hot.
  uint64_t sum_max = 0;
};

struct ObjectFile {
  /// The path of its .gcda file within the folder.
  NameId name = NameId::empty;
  Account account;
  Outline outline;
  Summary summary;
  /// Only those that are not all zero, by function and kind. Most functions never run.
  std::vector<Record> records;
  /// Counts were multiplied by a fraction.
  bool is_rounded = false;
};

struct Profile {
  struct Properties {
    std::optional<Format> format = Format::gcda;
  };

  std::shared_ptr<NameTable> names;
  Properties properties;
  std::vector<ObjectFile> functions;
};

/// Its samples are the sum of its arc counters.
Measure measure_of(const ObjectFile& object);
uint64_t largest_arc_of(const ObjectFile& object);
uint64_t size_estimate(const ObjectFile& object);
Label label_of(const ObjectFile& object, const NameTable& names);
bool is_hotter(const ObjectFile& a, const ObjectFile& b, const NameTable& names);
void sort_hottest_first(Profile& profile);

/// Throws std::logic_error if a record does not fit its outline.
void check_valid(const Profile& profile);

/// Calls `visit(function, kind, size, record)` for each record of the outline, in order. The last
/// is null where all is zero.
template <class Visit>
void for_each_record(const ObjectFile& object, const Visit& visit) {
  auto next = object.records.begin();
  for_each_size(object.outline, [&](uint32_t function, CounterKind kind, uint32_t size) {
    const bool has_counts =
        next != object.records.end() && next->function == function && next->kind == kind;
    visit(function, kind, size, has_counts ? &*next++ : nullptr);
  });
}

}  // namespace profmill::gcda
