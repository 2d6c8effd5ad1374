#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/account.h"
#include "ledger/budget.h"
#include "names/name_table.h"
#include "names/stand_ins.h"
#include "profmill/ledger.h"
#include "util/pattern.h"

namespace profmill {

/// Keeps a ledger true to a profile of any kind while passes change it.
class Bookkeeper {
 public:
  /// Enters what the inputs gave and, as a step, what conflicts have dropped. `labels` has one for
  /// each account.
  Bookkeeper(Ledger& ledger, const NameTable& names, std::vector<Label> labels,
             const Accounts& accounts);

  /// Enters what a pass left.
  void enter_step(std::string_view name, const Accounts& accounts);

  /// Enters the overflows and conflicts that the accounts have noted since.
  void collect_incidents(const Accounts& accounts);

  /// Enters the fates of the functions that match a pattern, redacted or not. Call after all steps.
  void explain(const std::vector<Pattern>& patterns, const StandIns& stand_ins);

  /// Enters up to `listed` dropped functions that are not redacted, and one warning for each kind
  /// of incident. Call once, last.
  void close(size_t listed);

  Ledger& ledger() { return ledger_; }

 private:
  struct Member {
    Label label;
    uint64_t samples = 0;
    Contributions contributions;
    /// How many steps it has come through.
    size_t steps_survived = 0;
  };

  void enter_figures(const Accounts& accounts);
  std::vector<size_t> dropped_in_turns(size_t listed) const;
  std::string name_of(const Member& member) const;
  Fate fate_of(size_t rank) const;
  std::string example(uint32_t rank) const;

  Ledger& ledger_;
  const NameTable& names_;
  /// The functions before the first pass, by rank.
  std::vector<Member> roster_;
  uint32_t first_saturated_ = Account::unranked;
  uint64_t values_cut_ = 0;
  uint32_t first_conflict_ = Account::unranked;
};

}  // namespace profmill
