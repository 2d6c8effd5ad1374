#include "runtime/bookkeeper.h"

#include <utility>

#include <fmt/format.h>

#include "util/counts.h"
#include "util/strings.h"

namespace profmill {

Bookkeeper::Bookkeeper(sample::Profile& profile, Ledger& ledger, StageClock& clock)
    : profile_(profile), ledger_(ledger), clock_(clock) {
  const Tally tally = take_tally();
  tally.enter(ledger_, &Change::before);
  tally.enter(ledger_, &Change::after);
}

/// Also collects the incidents, before a pass can drop the functions that hold them.
Tally Bookkeeper::take_tally() {
  Tally tally(ledger_.sources.size());
  for (sample::Function& function : profile_.functions) {
    tally.add(function.samples(), function.account);
    const auto [conflicts, saturated] = std::exchange(function.account.incidents, {});
    if (saturated && ledger_.saturated_functions++ == 0) {
      first_saturated_ = key_text(function, *profile_.names);
    }
    if (conflicts.records > 0 && ledger_.conflicts.records == 0) {
      first_conflict_ = key_text(function, *profile_.names);
    }
    ledger_.conflicts.records += conflicts.records;
    ledger_.conflicts.samples = saturating_add(ledger_.conflicts.samples, conflicts.samples);
  }
  return tally;
}

void Bookkeeper::enter_step(std::string_view name) {
  const Tally tally = take_tally();
  ledger_.steps.push_back({std::string(name),
                           {ledger_.functions.after, tally.functions},
                           {ledger_.samples.after, tally.samples}});
  tally.enter(ledger_, &Change::after);
}

void Bookkeeper::close() {
  take_tally();
  if (ledger_.saturated_functions > 0) {
    // Chromium's build looks for the first two words.
    ledger_.warnings.push_back(
        fmt::format("Counter overflow: counts stop at 2^64-1 in {}, such as {}",
                    count_of(ledger_.saturated_functions, "function"), quote(first_saturated_)));
  }
  if (ledger_.conflicts.records > 0) {
    ledger_.warnings.push_back(fmt::format(
        "checksum mismatch: dropped {} in {}, such as in {}; the earlier input's are kept",
        count_of(ledger_.conflicts.samples, "sample"),
        count_of(ledger_.conflicts.records, "record"), quote(first_conflict_)));
  }
}

}  // namespace profmill
