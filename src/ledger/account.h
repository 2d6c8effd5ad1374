// The ledger must say what each source keeps, but merging adds the sources' counts together. So
// each function carries an account of who gave what:
//
//   field gives f:30, bench gives f:10    ->  f:40, contributions {field 30, bench 10}
//   a pass removes an inlinee of 20       ->  f:20, contributions {field 15, bench 5}
//
// Merging opens accounts and adds them up. After each pass the driver *settles* them: it measures
// the function, and changes the contributions in proportion.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ledger/scale.h"
#include "profmill/ledger.h"
#include "util/counts.h"
#include "util/small_vector.h"

namespace profmill {

/// Where an input stands in its job.
struct Origin {
  uint32_t position = 0;
  /// An index into the ledger's sources.
  std::optional<uint32_t> source;
  uint64_t weight = 1;
  bool labels_only = false;
  /// For a weight that is no whole number. `weight` is then 1.
  std::optional<Scale> scale;
  /// In a shard, `position` counts only the shard's inputs. This counts all of the output's.
  uint32_t position_in_output = 0;
  std::string source_name;
};

/// What went wrong while counts were added up.
struct Incidents {
  Conflicts conflicts;
  bool saturated = false;
  /// Nothing was lost, but another order or grouping of the inputs could give another result.
  bool order_matters = false;
  /// Values of an instrumentation profile that were dropped because their sites were full.
  uint32_t values_cut = 0;

  void add_conflict(uint64_t samples);
  void add(const Incidents& other) {
    conflicts.records += other.conflicts.records;
    conflicts.samples = saturating_add(conflicts.samples, other.conflicts.samples);
    saturated |= other.saturated;
    order_matters |= other.order_matters;
    values_cut += other.values_cut;
  }
};

/// What the ledger counts in a function.
struct Measure {
  uint64_t samples = 0;
  uint64_t call_targets = 0;
  /// The sum of the call targets' counts.
  uint64_t calls = 0;

  bool operator==(const Measure&) const = default;
};

struct Contribution {
  uint32_t source = 0;
  uint64_t samples = 0;
  uint64_t calls = 0;
};

using Contributions = SmallVector<Contribution, 1>;

/// The bookkeeping that travels with a function, in every kind of profile.
struct Account {
  static constexpr uint32_t unranked = std::numeric_limits<uint32_t>::max();

  /// By rising source.
  Contributions contributions;
  /// What conflicts have taken from each source, and is in no contribution. Nearly always empty.
  std::vector<Contribution> dropped;
  /// When a conflict drops an inlinee, its samples stay in the stored total, as in LLVM. This is
  /// their sum, which the ledger does not count as kept.
  uint64_t unbacked = 0;
  /// What the function held at the last `settle`. While inputs are merged, the fold keeps it up to
  /// date where that is cheap, and `is_measured` says whether it has. Passes neither read nor set
  /// it.
  Measure measure;
  bool is_measured = false;
  /// The position of the earliest input that had the function.
  uint32_t first_input = 0;
  /// Its place before the first pass, from 0, by which the ledger knows it.
  uint32_t rank = unranked;
  /// Those that the ledger has not collected yet.
  Incidents incidents;

  void set_measure(const Measure& exact) {
    measure = exact;
    is_measured = true;
  }

  /// Starts the account of a function that was just read.
  void open(const Origin& origin, const Measure& given);

  uint32_t first_source() const { return contributions.empty() ? 0 : contributions.front().source; }
  void credit(const Contribution& given);

  /// Call when another function's counts are added to this one's.
  void absorb(const Account& other);

  /// Call when the other function becomes an inlinee of this one, which keeps its own rank.
  void absorb_inlinee(const Account& other);

  /// The account for an inlinee of this function that becomes a function of its own.
  Account for_inlinee() const;

  /// Call instead of `absorb` when a conflict leaves all of the other function out.
  void reject(const Account& other);
  void reject(const Contribution& given);

  /// Call when a conflict leaves out a part of this function. Its sources share the loss.
  void drop(const Measure& lost);

  /// The same for inlinees of a function with this stored total.
  void drop_inlinees(uint64_t samples, uint64_t total);

  Measure without_unbacked(Measure stored) const {
    stored.samples -= std::min(unbacked, stored.samples);
    return stored;
  }

  /// Call when the function's counts are scaled by `new_count(count, saturated)`.
  template <class NewCount>
  void scale_losses(const NewCount& new_count) {
    if (incidents.conflicts.records == 0) return;
    bool ignored = false;
    unbacked = new_count(unbacked, ignored);
    incidents.conflicts.samples = new_count(incidents.conflicts.samples, ignored);
    for (Contribution& lost : dropped)
      lost = {lost.source, new_count(lost.samples, ignored), new_count(lost.calls, ignored)};
  }

  /// The account as it would be if conflicts had dropped nothing. Call on a settled one.
  Account before_conflicts() const;

  /// For a sum that becomes part of a larger one, with other numbers for its inputs and sources.
  void renumber(uint32_t inputs_before, std::span<const uint32_t> new_sources);

  /// Notes what the function holds now, and changes the contributions in proportion so that they
  /// add up to that exactly.
  void settle(const Measure& now);

  /// Throws std::logic_error unless it is settled for a function that holds this.
  void check_valid(const Measure& now) const;
};

}  // namespace profmill
