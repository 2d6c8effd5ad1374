#pragma once

#include <string>
#include <string_view>

#include "profile/account.h"
#include "profile/tally.h"
#include "profmill/ledger.h"
#include "sample/profile.h"
#include "util/stage_clock.h"

namespace profmill {

/// Keeps the ledger true to a profile while passes change it.
class Bookkeeper {
 public:
  /// Enters the figures before the first pass.
  Bookkeeper(sample::Profile& profile, Ledger& ledger, StageClock& clock);

  /// Runs a pass, and enters what it changed. `name` must be a literal.
  template <class Pass>
  void step(std::string_view name, const Pass& pass) {
    const StageClock::Timer timer(clock_, name);
    pass();
    enter_step(name);
  }

  /// Enters overflows and conflicts, with one warning for each kind. Call once, after all changes.
  void close();

 private:
  Tally take_tally();
  void enter_step(std::string_view name);

  sample::Profile& profile_;
  Ledger& ledger_;
  StageClock& clock_;
  std::string first_saturated_;
  std::string first_conflict_;
};

}  // namespace profmill
