#include "profile/account.h"

#include <algorithm>

#include "util/counts.h"

namespace profmill {
namespace {

Uint128 sum_of(const Contributions& contributions, uint64_t Contribution::* field) {
  Uint128 sum = 0;
  for (const Contribution& given : contributions) sum += given.*field;
  return sum;
}

/// Divides `total` in the proportions of `by`. Each takes its part of what is left, so the last
/// one absorbs the rounding.
void apportion(Contributions& contributions, uint64_t Contribution::* field, uint64_t total,
               uint64_t Contribution::* by) {
  Uint128 weight_left = sum_of(contributions, by);
  if (field == by && weight_left == total) return;
  for (Contribution& given : contributions) {
    const uint64_t part =
        weight_left == 0 ? total : saturate(Uint128{total} * given.*by / weight_left);
    weight_left -= given.*by;
    total -= part;
    given.*field = part;
  }
}

}  // namespace

void Incidents::add_conflict(uint64_t samples) {
  add({.conflicts = {.records = 1, .samples = samples}});
}

void Account::open(const Origin& origin, const Measure& given) {
  first_input = origin.position;
  if (origin.source) contributions.push_back({*origin.source, given.samples, given.calls});
}

void Account::credit(const Contribution& given) {
  const auto place =
      std::ranges::lower_bound(contributions, given.source, {}, &Contribution::source);
  if (place != contributions.end() && place->source == given.source) {
    place->samples = saturating_add(place->samples, given.samples);
    place->calls = saturating_add(place->calls, given.calls);
  } else {
    contributions.insert(place, given);
  }
}

void Account::absorb(const Account& other) {
  rank = std::min(rank, other.rank);
  for (const Contribution& given : other.contributions) credit(given);
}

void Account::renumber(uint32_t inputs_before, std::span<const uint32_t> new_sources) {
  first_input += inputs_before;
  for (Contribution& given : contributions) given.source = new_sources[given.source];
  std::ranges::sort(contributions, {}, &Contribution::source);
}

void Account::settle(const Measure& now) {
  measure = now;
  apportion(contributions, &Contribution::samples, now.samples, &Contribution::samples);
  const bool had_calls = sum_of(contributions, &Contribution::calls) > 0;
  apportion(contributions, &Contribution::calls, now.calls,
            had_calls ? &Contribution::calls : &Contribution::samples);
}

}  // namespace profmill
