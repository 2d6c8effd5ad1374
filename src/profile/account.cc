#include "profile/account.h"

#include <algorithm>

#include "util/counts.h"

namespace profmill {

void Incidents::add_conflict(uint64_t samples) {
  add({.conflicts = {.records = 1, .samples = samples}});
}

void Incidents::add(const Incidents& other) {
  conflicts.records += other.conflicts.records;
  conflicts.samples = saturating_add(conflicts.samples, other.conflicts.samples);
  saturated |= other.saturated;
}

void Account::open(const Origin& origin, uint64_t samples) {
  first_input = origin.position;
  if (origin.source) contributions.push_back({*origin.source, origin.labels_only ? 0 : samples});
}

void Account::add_contributions(const Account& other) {
  for (const Contribution& given : other.contributions) {
    const auto place =
        std::ranges::lower_bound(contributions, given.source, {}, &Contribution::source);
    if (place != contributions.end() && place->source == given.source) {
      place->samples = saturating_add(place->samples, given.samples);
    } else {
      contributions.insert(place, given);
    }
  }
}

void Account::rescale(uint64_t samples) {
  Uint128 old_left = 0;
  for (const Contribution& given : contributions) old_left += given.samples;
  // Each takes its part of what is left, so the last one absorbs the rounding.
  for (Contribution& given : contributions) {
    const uint64_t part =
        old_left == 0 ? samples : saturate(Uint128{samples} * given.samples / old_left);
    old_left -= given.samples;
    samples -= part;
    given.samples = part;
  }
}

}  // namespace profmill
