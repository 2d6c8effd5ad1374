// Adding the sum of a shard's inputs can give another result than adding those inputs one by one.
// This finds the functions for which it may have; runtime/parts.h says what becomes of them.
#pragma once

#include <cstdint>
#include <unordered_set>
#include <vector>

#include "profile/account.h"

namespace profmill {

struct InexactFunction {
  /// A hash of its name and context. It means nothing outside its name table.
  uint64_t key = 0;
  /// The position of the first of the shard's inputs that has it.
  uint32_t first_input = 0;
};

class InexactFinder {
 public:
  /// Calls `add`, which must add a function of the sum, and its incidents, to what the earlier
  /// inputs gave. `known` is the account of that, or null if they did not have the function.
  template <class Add>
  void watch(uint64_t key, const Account& of_sum, Account* known, const Add& add) {
    watched_.push_back({key, of_sum.first_input});
    if (known == nullptr) return add();
    Incidents& incidents = known->incidents;
    const uint64_t expected = incidents.conflicts.records + of_sum.incidents.conflicts.records;
    add();
    // The flag stays, since what later shards add is then measured against a doubtful function.
    incidents.order_matters |= incidents.conflicts.records != expected;
    if (incidents.order_matters) keys_.insert(key);
  }

  /// Functions are redone by key, so this includes those that only share the key of an inexact one,
  /// as the same function of another source does.
  std::vector<InexactFunction> result() && {
    std::erase_if(watched_, [&](const InexactFunction& one) { return !keys_.contains(one.key); });
    return std::move(watched_);
  }

 private:
  std::vector<InexactFunction> watched_;
  std::unordered_set<uint64_t> keys_;
};

}  // namespace profmill
