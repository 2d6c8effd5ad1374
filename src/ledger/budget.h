// A budget is an order of the functions, and a rule for how many of the first to keep.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "ledger/account.h"
#include "profmill/job.h"
#include "profmill/ledger.h"

namespace profmill {

/// Settled accounts, hottest function first.
using Accounts = std::vector<Account*>;

/// Indexes into the accounts.
using Order = std::vector<size_t>;

Order hottest_first(const Accounts& accounts);

/// Gives each next place to the source with the lowest retained share, for its hottest function
/// that has none yet. Functions that help no source come last, hottest first.
Order fair_order(const Accounts& accounts, const std::vector<SourceRecord>& sources);

/// The fewest of the first functions that hold this share of the samples.
size_t count_holding(const Accounts& accounts, const Order& order, Percent share);

/// The functions to keep. With `fair`, the order that leaves the worst-off source more is taken,
/// since the fair one is greedy and now and then loses.
Order spend_budget(const Accounts& accounts, const std::vector<SourceRecord>& sources, bool fair,
                   const std::function<size_t(const Order&)>& how_many);

/// What each budget on a fixed, roughly logarithmic scale would keep.
std::vector<CurvePoint> budget_curve(const Accounts& accounts, const Ledger& ledger,
                                     const Order& order);

/// The exact places where that curve passes 90%, 95% and 99%.
std::vector<SmallestBudget> smallest_budgets(const Accounts& accounts, const Ledger& ledger,
                                             const Order& order);

/// The largest n for which the first n items fit, so that n + 1 do not; 0 if none does.
///
/// `size_of(n)` encodes them, which is slow. `estimates[i]` is roughly proportional to the size of
/// item i, and lets the search interpolate, so that it needs only a few encodings.
size_t most_that_fit(std::span<const uint64_t> estimates, uint64_t limit,
                     const std::function<uint64_t(size_t)>& size_of);

}  // namespace profmill
