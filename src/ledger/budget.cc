#include "ledger/budget.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>

#include "util/counts.h"
#include "util/parallel.h"

namespace profmill {
namespace {

/// What the functions taken so far retain.
class Retention {
 public:
  explicit Retention(const std::vector<SourceRecord>& sources)
      : sources_(sources), kept_(sources.size()) {}

  void take(const Account& account) {
    samples_ += account.measure.samples;
    for (const Contribution& given : account.contributions) kept_[given.source] += given.samples;
  }

  Uint128 samples() const { return samples_; }
  Change of(size_t source) const {
    return Change::of(sources_[source].samples.exact_before(), kept_[source]);
  }

  /// Of the sources that a budget can help.
  double worst() const {
    double least = 1;
    for (size_t source = 0; source < kept_.size(); ++source)
      least = std::fmin(least, of(source).retained());
    return least;
  }

  /// As the report would give it, with the inputs that could not be used.
  double worst_in_report() const {
    double least = no_figure;
    for (size_t source = 0; source < kept_.size(); ++source)
      least = std::fmin(
          least, SourceRecord{.samples = of(source), .inputs = sources_[source].inputs}.retained());
    return least;
  }

 private:
  const std::vector<SourceRecord>& sources_;
  std::vector<Uint128> kept_;
  Uint128 samples_ = 0;
};

struct Claim {
  Change samples;
  size_t source = 0;

  /// Exact as long as the products fit, and ties go to the earlier source.
  bool operator>(const Claim& other) const {
    if (samples.before_excess + other.samples.before_excess > 0)
      return std::pair(samples.retained(), source) >
             std::pair(other.samples.retained(), other.source);
    const Uint128 ours = Uint128{samples.after} * other.samples.before;
    const Uint128 theirs = Uint128{other.samples.after} * samples.before;
    return ours != theirs ? ours > theirs : source > other.source;
  }
};

struct Candidate {
  uint64_t samples = 0;
  size_t function = 0;
};

/// For each source, the functions that it gave samples to, with its hottest last.
std::vector<std::vector<Candidate>> candidates_of(const Accounts& accounts, size_t sources) {
  std::vector<std::vector<Candidate>> candidates(sources);
  for (size_t function = accounts.size(); function-- > 0;) {
    for (const Contribution& given : accounts[function]->contributions) {
      if (given.samples > 0) candidates[given.source].push_back({given.samples, function});
    }
  }
  for_each_index(sources, 1, [&](size_t source) {
    std::ranges::stable_sort(candidates[source], {}, &Candidate::samples);
  });
  return candidates;
}

}  // namespace

Order hottest_first(const Accounts& accounts) {
  Order order(accounts.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Order fair_order(const Accounts& accounts, const std::vector<SourceRecord>& sources) {
  std::vector<std::vector<Candidate>> candidates = candidates_of(accounts, sources.size());
  Retention retention(sources);
  std::priority_queue<Claim, std::vector<Claim>, std::greater<>> claims;
  for (size_t source = 0; source < sources.size(); ++source) {
    if (sources[source].samples.before > 0) claims.push({retention.of(source), source});
  }

  Order order;
  std::vector<bool> placed(accounts.size());
  while (!claims.empty()) {
    const auto [samples, source] = claims.top();
    claims.pop();
    std::vector<Candidate>& list = candidates[source];
    while (!list.empty() && placed[list.back().function]) list.pop_back();
    if (list.empty()) continue;
    // A source also gains from the places of others, and then its claim is out of date.
    if (samples.exact_after() == retention.of(source).exact_after()) {
      placed[order.emplace_back(list.back().function)] = true;
      retention.take(*accounts[order.back()]);
    }
    claims.push({retention.of(source), source});
  }
  for (size_t function = 0; function < accounts.size(); ++function) {
    if (!placed[function]) order.push_back(function);
  }
  return order;
}

size_t count_holding(const Accounts& accounts, const Order& order, Percent share) {
  Uint128 all = 0;
  for (const Account* account : accounts) all += account->measure.samples;
  size_t count = 0;
  for (Uint128 held = 0; compare_share(held, all, share) < 0; ++count)
    held += accounts[order[count]]->measure.samples;
  return count;
}

Order spend_budget(const Accounts& accounts, const std::vector<SourceRecord>& sources, bool fair,
                   const std::function<size_t(const Order&)>& how_many) {
  const auto cut = [&](Order order) {
    order.resize(how_many(order));
    return order;
  };
  const auto worst_of = [&](const Order& kept) {
    Retention retention(sources);
    for (const size_t function : kept) retention.take(*accounts[function]);
    return retention.worst();
  };
  Order hottest = cut(hottest_first(accounts));
  if (!fair || sources.size() < 2) return hottest;
  Order fairest = cut(fair_order(accounts, sources));
  return !hottest.empty() && (fairest.empty() || worst_of(hottest) > worst_of(fairest)) ? hottest
                                                                                        : fairest;
}

std::vector<CurvePoint> budget_curve(const Accounts& accounts, const Ledger& ledger,
                                     const Order& order) {
  std::vector<CurvePoint> curve;
  Retention retention(ledger.sources);
  for (size_t taken = 0, next_point = 1; const size_t function : order) {
    retention.take(*accounts[function]);
    ++taken;
    if (taken != next_point && taken != order.size()) continue;
    curve.push_back({taken, saturate(retention.samples()), retention.worst_in_report(),
                     share_of(retention.samples(), ledger.samples.exact_before())});
    next_point += 1 + next_point / 5;
  }
  return curve;
}

std::vector<SmallestBudget> smallest_budgets(const Accounts& accounts, const Ledger& ledger,
                                             const Order& order) {
  std::vector<SmallestBudget> budgets;
  if (ledger.samples.before == 0) return budgets;
  for (const unsigned percent : {90U, 95U, 99U}) {
    SmallestBudget& budget = budgets.emplace_back(SmallestBudget{percent});
    Retention retention(ledger.sources);
    // As in `SourceRecord::retained`, an input that could not be used counts as lost.
    const auto is_short = [&](size_t source) {
      const Change samples = retention.of(source);
      const Change& inputs = ledger.sources[source].inputs;
      if (samples.before == 0) return inputs.after < inputs.before;
      return samples.exact_after() * inputs.after * 100 <
             samples.exact_before() * inputs.before * percent;
    };
    size_t first_short = 0;
    for (size_t taken = 0;
         taken < order.size() && !(budget.for_all_samples && budget.for_every_source);) {
      retention.take(*accounts[order[taken++]]);
      if (!budget.for_all_samples &&
          retention.samples() * 100 >= ledger.samples.exact_before() * percent)
        budget.for_all_samples = taken;
      while (first_short < ledger.sources.size() && !is_short(first_short)) ++first_short;
      if (!budget.for_every_source && first_short == ledger.sources.size())
        budget.for_every_source = taken;
    }
  }
  return budgets;
}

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
