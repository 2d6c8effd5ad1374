#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "profile/account.h"
#include "profmill/ledger.h"

namespace profmill {

/// The ledger's figures at one moment.
struct Tally {
  struct Source {
    uint64_t functions = 0;
    uint64_t exclusive_functions = 0;
    uint64_t samples = 0;
  };

  explicit Tally(size_t source_count) : sources(source_count) {}

  void add(uint64_t function_samples, const Account& account);

  /// Sets the `before` or `after` side of the ledger's totals and sources.
  void enter(Ledger& ledger, uint64_t Change::* side) const;

  uint64_t functions = 0;
  uint64_t samples = 0;
  uint64_t shared_functions = 0;
  std::vector<Source> sources;
};

}  // namespace profmill
