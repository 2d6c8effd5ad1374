#pragma once

#include <cstdint>
#include <optional>

#include <boost/container/small_vector.hpp>

#include "profmill/ledger.h"

namespace profmill {

/// Where an input stands in its job.
struct Origin {
  uint32_t position = 0;
  /// An index into the ledger's sources.
  std::optional<uint32_t> source;
  uint64_t weight = 1;
  bool labels_only = false;
};

/// What went wrong while counts were added up.
struct Incidents {
  Conflicts conflicts;
  bool saturated = false;

  void add_conflict(uint64_t samples);
  void add(const Incidents& other);
};

struct Contribution {
  uint32_t source = 0;
  uint64_t samples = 0;
};

/// The bookkeeping that travels with a function, in every kind of profile.
struct Account {
  /// By rising source.
  boost::container::small_vector<Contribution, 1> contributions;
  /// The position of the earliest input that had the function.
  uint32_t first_input = 0;
  /// Those that the ledger has not collected yet.
  Incidents incidents;

  /// Starts the account of a function that was just read.
  void open(const Origin& origin, uint64_t samples);
  void add_contributions(const Account& other);

  /// Changes the contributions in proportion, so that they add up to `samples` exactly.
  void rescale(uint64_t samples);
};

}  // namespace profmill
