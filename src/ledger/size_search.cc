#include "ledger/size_search.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace profmill {

size_t most_that_fit(std::span<const uint64_t> estimates, uint64_t limit,
                     const std::function<uint64_t(size_t)>& size_of) {
  struct Probe {
    size_t items = 0;
    double excess = 0;
  };
  const auto probe = [&](size_t items) {
    return Probe{items, static_cast<double>(size_of(items)) - static_cast<double>(limit)};
  };
  std::vector<double> sums(estimates.size() + 1);
  std::inclusive_scan(estimates.begin(), estimates.end(), sums.begin() + 1, std::plus<>(), 0.0);

  Probe fits{0, -static_cast<double>(limit)};
  Probe too_many = probe(estimates.size());
  if (too_many.excess <= 0) return too_many.items;
  while (too_many.items - fits.items > 1) {
    const double guess = std::lerp(sums[fits.items], sums[too_many.items],
                                   fits.excess / (fits.excess - too_many.excess));
    const auto items = static_cast<size_t>(std::ranges::lower_bound(sums, guess) - sums.begin());
    const Probe next = probe(std::clamp(items, fits.items + 1, too_many.items - 1));
    // Halving the weight of the end that stays keeps a poor estimate from creeping up one by one.
    (next.excess <= 0 ? too_many : fits).excess /= 2;
    (next.excess <= 0 ? fits : too_many) = next;
  }
  return fits.items;
}

}  // namespace profmill
