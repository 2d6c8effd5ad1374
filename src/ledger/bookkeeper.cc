#include "ledger/bookkeeper.h"

#include <algorithm>
#include <deque>
#include <tuple>
#include <unordered_set>
#include <utility>

#include <fmt/format.h>

#include "ledger/figures.h"
#include "names/demangle.h"
#include "util/counts.h"
#include "util/parallel.h"
#include "util/strings.h"

namespace profmill {
namespace {

void add(Change& change, uint64_t amount) {
  if (amount > max_count - change.after) [[unlikely]] {
    change = Change::of(change.exact_before(), change.exact_after() + amount);
  } else {
    change.after += amount;
  }
}

/// Calls `visit` on each figure of the ledger that passes change.
template <class Visit>
void for_each_figure(Ledger& ledger, const Visit& visit) {
  pair_all_figures(ledger, ledger, [&](Change& change, const Change&) { visit(change); });
  visit(ledger.shared_functions);
}

/// The samples that one source has lost with a function, and that function's rank.
using Loss = std::pair<uint64_t, size_t>;
using Losses = std::vector<Loss>;

bool is_smaller(const Loss& a, const Loss& b) {
  return std::tie(a.first, b.second) < std::tie(b.first, a.second);
}

/// Takes losses off the heap until one's rank is acceptable.
std::optional<size_t> take_largest(Losses& heap, const std::function<bool(size_t)>& is_acceptable) {
  while (!heap.empty()) {
    const size_t rank = heap.front().second;
    std::ranges::pop_heap(heap, is_smaller);
    heap.pop_back();
    if (is_acceptable(rank)) return rank;
  }
  return std::nullopt;
}

}  // namespace

Bookkeeper::Bookkeeper(Ledger& ledger, const NameTable& names, std::vector<Label> labels,
                       const Accounts& accounts)
    : ledger_(ledger), names_(names), roster_(accounts.size()) {
  for_each_index(accounts.size(), 1024, [&](size_t rank) {
    accounts[rank]->rank = static_cast<uint32_t>(rank);
    roster_[rank] = {std::move(labels[rank]), accounts[rank]->measure.samples,
                     accounts[rank]->contributions};
  });
  Accounts as_given = accounts;
  std::deque<Account> restored;
  for (Account*& account : as_given) {
    if (account->incidents.conflicts.records > 0)
      account = &restored.emplace_back(account->before_conflicts());
  }
  enter_figures(as_given);
  for_each_figure(ledger_, [](Change& change) {
    change = Change::of(change.exact_after(), change.exact_after());
  });
  if (!restored.empty()) enter_step(conflicts_step, accounts);
}

void Bookkeeper::enter_figures(const Accounts& accounts) {
  collect_incidents(accounts);
  for_each_figure(ledger_, [](Change& change) { change = Change::of(change.exact_before(), 0); });
  ledger_.functions.after = accounts.size();
  for (const Account* account : accounts) {
    const uint64_t shared = account->contributions.size() > 1 ? 1 : 0;
    add(ledger_.samples, account->measure.samples);
    add(ledger_.call_targets, account->measure.call_targets);
    add(ledger_.calls, account->measure.calls);
    add(ledger_.shared_functions, shared);
    for (const Contribution& given : account->contributions) {
      SourceRecord& source = ledger_.sources[given.source];
      add(source.functions, 1);
      add(source.exclusive_functions, 1 - shared);
      add(source.samples, given.samples);
      add(source.calls, given.calls);
    }
  }
}

void Bookkeeper::collect_incidents(const Accounts& accounts) {
  for (Account* account : accounts) {
    const auto [conflicts, saturated, order_matters, values_cut] =
        std::exchange(account->incidents, {});
    values_cut_ += values_cut;
    if (saturated) {
      ++ledger_.saturated_functions;
      first_saturated_ = std::min(first_saturated_, account->rank);
    }
    if (conflicts.records > 0) first_conflict_ = std::min(first_conflict_, account->rank);
    ledger_.conflicts.records += conflicts.records;
    ledger_.conflicts.samples = saturating_add(ledger_.conflicts.samples, conflicts.samples);
  }
}

void Bookkeeper::enter_step(std::string_view name, const Accounts& accounts) {
  record_step(ledger_, name, [&] { enter_figures(accounts); });
  for (const Account* account : accounts) {
    if (account->rank != Account::unranked)
      roster_[account->rank].steps_survived = ledger_.steps.size();
  }
}

std::string Bookkeeper::name_of(const Member& member) const {
  return fmt::format("{}{}", member.label.callers, names_.text(member.label.name));
}

Fate Bookkeeper::fate_of(size_t rank) const {
  const Member& member = roster_[rank];
  Fate fate{.name = name_of(member), .rank = rank + 1, .samples = member.samples};
  for (const Contribution& given : member.contributions)
    fate.sources.push_back({ledger_.sources[given.source].name, given.samples});
  if (member.steps_survived < ledger_.steps.size())
    fate.removed_by = ledger_.steps[member.steps_survived].name;
  return fate;
}

std::string Bookkeeper::example(uint32_t rank) const {
  if (rank == Account::unranked) return "";
  const std::string name = name_of(roster_[rank]);
  return fmt::format(" (the hottest is {})", has_stand_in(name) ? "redacted" : quote(name));
}

void Bookkeeper::explain(const std::vector<Pattern>& patterns, const StandIns& stand_ins) {
  std::vector<std::optional<Fate>> fates(patterns.empty() ? 0 : roster_.size());
  for_each_index(fates.size(), 64, [&](size_t rank) {
    const std::string concealed = name_of(roster_[rank]);
    const std::optional<std::string> name = stand_ins.reveal(concealed);
    if (!name) return;
    const std::string readable = demangle_context(*name);
    if (std::ranges::none_of(patterns, [&](const Pattern& pattern) {
          return pattern.matches(*name) || pattern.matches(readable);
        }))
      return;
    Fate& fate = fates[rank].emplace(fate_of(rank));
    fate.name = *name;
    fate.is_redacted = has_stand_in(concealed);
  });
  for (std::optional<Fate>& fate : fates) {
    if (fate) ledger_.explained.push_back(*std::move(fate));
  }
}

/// The sources take turns to name the hottest function that they have lost, the worst-off source
/// first. By samples alone, a large source would fill the list.
std::vector<size_t> Bookkeeper::dropped_in_turns(size_t listed) const {
  // The last is for the functions that no source is credited with.
  std::vector<Losses> losses(ledger_.sources.size() + 1);
  for (size_t rank = 0; rank < roster_.size(); ++rank) {
    const Member& member = roster_[rank];
    if (member.steps_survived == ledger_.steps.size()) continue;
    for (const Contribution& given : member.contributions)
      losses[given.source].emplace_back(given.samples, rank);
    if (member.contributions.empty()) losses.back().emplace_back(member.samples, rank);
  }
  std::vector<size_t> turns;
  for (size_t source = 0; source < losses.size(); ++source) {
    std::ranges::make_heap(losses[source], is_smaller);
    if (!losses[source].empty()) turns.push_back(source);
  }
  std::ranges::stable_sort(turns, {}, [&](size_t source) {
    return source < ledger_.sources.size() ? rank_of(ledger_.sources[source].retained()) : 1;
  });

  std::vector<size_t> ranks;
  std::unordered_set<size_t> seen;
  const auto is_new = [&](size_t rank) {
    return seen.insert(rank).second && !has_stand_in(name_of(roster_[rank]));
  };
  while (!turns.empty()) {
    for (const size_t source : turns) {
      if (ranks.size() == listed) return ranks;
      if (const std::optional<size_t> rank = take_largest(losses[source], is_new))
        ranks.push_back(*rank);
    }
    std::erase_if(turns, [&](size_t source) { return losses[source].empty(); });
  }
  return ranks;
}

void Bookkeeper::close(size_t listed) {
  for (const size_t rank : dropped_in_turns(listed)) {
    // With thousands of sources, the largest few say enough.
    constexpr size_t most_sources = 5;
    std::vector<SourceSamples>& sources = ledger_.dropped.emplace_back(fate_of(rank)).sources;
    std::ranges::stable_sort(sources, std::greater(), &SourceSamples::samples);
    sources.resize(std::min(sources.size(), most_sources));
  }

  if (values_cut_ > 0) ledger_.warnings.push_back({Warning::Kind::values_cut, {values_cut_}});
  if (ledger_.saturated_functions > 0) {
    ledger_.warnings.push_back(
        {Warning::Kind::overflow, {ledger_.saturated_functions}, {}, example(first_saturated_)});
  }
  if (ledger_.conflicts.records > 0) {
    ledger_.warnings.push_back({Warning::Kind::conflicts,
                                {ledger_.conflicts.samples, ledger_.conflicts.records},
                                {},
                                example(first_conflict_)});
  }
}

}  // namespace profmill
