#include "ledger/account.h"

#include "util/fail.h"

namespace profmill {
namespace {

Uint128 sum_of(const Contributions& contributions, uint64_t Contribution::* field) {
  Uint128 sum = 0;
  for (const Contribution& given : contributions) sum += given.*field;
  return sum;
}

/// Divides `total` in the proportions of `by`. Each takes its portion of what is left, so the last
/// one absorbs the rounding.
void apportion(Contributions& contributions, uint64_t Contribution::* field, uint64_t total,
               uint64_t Contribution::* by) {
  Uint128 weight_left = sum_of(contributions, by);
  if (field == by && weight_left == total) return;
  for (Contribution& given : contributions) {
    const uint64_t portion =
        weight_left == 0 ? total : saturate(Uint128{total} * given.*by / weight_left);
    weight_left -= given.*by;
    total -= portion;
    given.*field = portion;
  }
}

/// Keeps the list sorted by source.
template <class List>
void add_to(List& list, const Contribution& given) {
  const auto place = std::ranges::lower_bound(list, given.source, {}, &Contribution::source);
  if (place != list.end() && place->source == given.source) {
    place->samples = saturating_add(place->samples, given.samples);
    place->calls = saturating_add(place->calls, given.calls);
  } else {
    list.insert(place, given);
  }
}

}  // namespace

void Incidents::add_conflict(uint64_t samples) {
  add({.conflicts = {.records = 1, .samples = samples}});
}

void Account::open(const Origin& origin, const Measure& given) {
  first_input = origin.position;
  if (!origin.source) return;
  contributions.push_back({*origin.source, without_unbacked(given).samples, given.calls});
  // An input can conflict with itself.
  if (incidents.conflicts.samples > 0)
    dropped.push_back({*origin.source, incidents.conflicts.samples});
}

void Account::credit(const Contribution& given) {
  add_to(contributions, given);
}

void Account::absorb(const Account& other) {
  rank = std::min(rank, other.rank);
  unbacked = saturating_add(unbacked, other.unbacked);
  for (const Contribution& given : other.contributions) credit(given);
  for (const Contribution& lost : other.dropped) add_to(dropped, lost);
}

void Account::absorb_inlinee(const Account& other) {
  const uint32_t own_rank = rank;
  absorb(other);
  rank = own_rank;
}

Account Account::for_inlinee() const {
  Account inlinee = *this;
  inlinee.rank = unranked;
  inlinee.unbacked = 0;
  return inlinee;
}

void Account::reject(const Account& other) {
  for (const Contribution& given : other.contributions) reject(given);
  for (const Contribution& lost : other.dropped) reject(lost);
}

void Account::reject(const Contribution& given) {
  add_to(dropped, given);
}

void Account::drop(const Measure& lost) {
  Contributions losses = contributions;
  apportion(losses, &Contribution::samples,
            std::min(lost.samples, saturate(sum_of(losses, &Contribution::samples))),
            &Contribution::samples);
  apportion(losses, &Contribution::calls,
            std::min(lost.calls, saturate(sum_of(losses, &Contribution::calls))),
            &Contribution::calls);
  for (size_t i = 0; i < losses.size(); ++i) {
    contributions[i].samples -= std::min(contributions[i].samples, losses[i].samples);
    contributions[i].calls -= std::min(contributions[i].calls, losses[i].calls);
    add_to(dropped, losses[i]);
  }
}

void Account::drop_inlinees(uint64_t samples, uint64_t total) {
  samples = std::min(samples, without_unbacked({.samples = total}).samples);
  unbacked += samples;
  drop({.samples = samples});
}

Account Account::before_conflicts() const {
  Account given{.contributions = contributions, .measure = measure};
  for (const Contribution& lost : dropped) given.credit(lost);
  Contribution all_lost{.samples = dropped.empty() ? incidents.conflicts.samples : 0};
  for (const Contribution& lost : dropped)
    all_lost = {0, saturating_add(all_lost.samples, lost.samples),
                saturating_add(all_lost.calls, lost.calls)};
  given.measure.samples = saturating_add(measure.samples, all_lost.samples);
  given.measure.calls = saturating_add(measure.calls, all_lost.calls);
  return given;
}

void Account::renumber(uint32_t inputs_before, std::span<const uint32_t> new_sources) {
  first_input += inputs_before;
  const auto renumber_list = [&](auto& list) {
    for (Contribution& given : list) given.source = new_sources[given.source];
    std::ranges::sort(list, {}, &Contribution::source);
  };
  renumber_list(contributions);
  renumber_list(dropped);
}

void Account::settle(const Measure& now) {
  measure = now;
  apportion(contributions, &Contribution::samples, now.samples, &Contribution::samples);
  const bool had_calls = sum_of(contributions, &Contribution::calls) > 0;
  apportion(contributions, &Contribution::calls, now.calls,
            had_calls ? &Contribution::calls : &Contribution::samples);
}

void Account::check_valid(const Measure& now) const {
  require_invariant(measure == now, "an account has its function's measure");
  require_invariant(std::ranges::adjacent_find(contributions, std::greater_equal(),
                                               &Contribution::source) == contributions.end(),
                    "contributions are by rising source");
  require_invariant(
      contributions.empty() || (sum_of(contributions, &Contribution::samples) == now.samples &&
                                sum_of(contributions, &Contribution::calls) == now.calls),
      "contributions add up to the measure");
}

}  // namespace profmill
