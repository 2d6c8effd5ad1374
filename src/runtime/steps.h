// Runs passes on a profile of any kind, and keeps its ledger.
#pragma once

#include <algorithm>
#include <cassert>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/bookkeeper.h"
#include "profile/budget.h"
#include "profile/size_search.h"
#include "runtime/job_context.h"
#include "runtime/output.h"
#include "util/fail.h"
#include "util/parallel.h"
#include "util/strings.h"

namespace profmill {

template <class Profile>
Accounts accounts_of(Profile& profile) {
  Accounts accounts(profile.functions.size());
  std::ranges::transform(profile.functions, accounts.begin(),
                         [](auto& function) { return &function.account; });
  return accounts;
}

template <class Profile>
Accounts settled_accounts_of(Profile& profile) {
  for_each_item(profile.functions,
                [](auto& function) { function.account.settle(measure_of(function)); });
  return accounts_of(profile);
}

/// The same for a profile that no pass has edited yet.
template <class Profile>
Accounts opening_accounts_of(Profile& profile) {
  for_each_index(profile.functions.size(), 256, [&](size_t i) {
    Account& account = profile.functions[i].account;
    assert(!account.is_measured || account.measure == measure_of(profile.functions[i]));
    account.settle(account.is_measured ? account.measure : measure_of(profile.functions[i]));
  });
  return accounts_of(profile);
}

/// The profile's functions must be hottest first, and each pass must leave them so. Names of steps
/// must be literals.
template <class Profile>
class Steps {
 public:
  Steps(Profile& profile, const JobContext& context, Ledger& ledger)
      : profile_(profile),
        context_(context),
        books_(ledger, *profile.names, labels(), opening_accounts_of(profile)) {}

  /// A pass that only drops whole functions, or settles the accounts itself.
  template <class Pass>
  void select(std::string_view name, const Pass& pass) {
    const StageClock::Timer timer(context_.clock, name);
    pass();
    books_.enter_step(name, accounts_of(profile_));
  }

  /// A pass that changes what functions hold.
  template <class Pass>
  void edit(std::string_view name, const Pass& pass) {
    select(name, [&] {
      pass();
      settled_accounts_of(profile_);
    });
  }

  void apply_budgets(const Destination& to) {
    const Budgets& budgets = context_.job.budgets;
    Ledger& ledger = books_.ledger();
    const Accounts accounts = accounts_of(profile_);
    ledger.curve =
        budget_curve(accounts, ledger,
                     budgets.fair ? fair_order(accounts, ledger.sources) : hottest_first(accounts));
    if (budgets.keep) {
      spend("keep", [&](const Order& order) { return std::min(*budgets.keep, order.size()); });
    }
    if (budgets.keep_samples) {
      spend("keep-samples", [&](const Order& order) {
        return count_holding(accounts_of(profile_), order, *budgets.keep_samples);
      });
    }
    if (budgets.output_size) {
      spend("output-size-limit",
            [&](const Order& order) { return count_fitting(order, *budgets.output_size, to); });
    }
    if (budgets.any()) ledger.budget = profile_.functions.size();
  }

  Bookkeeper& books() { return books_; }
  Ledger& ledger() { return books_.ledger(); }

 private:
  std::vector<Label> labels() const {
    std::vector<Label> result(profile_.functions.size());
    for_each_index(result.size(), 1024,
                   [&](size_t i) { result[i] = label_of(profile_.functions[i], *profile_.names); });
    return result;
  }

  void spend(std::string_view name, const std::function<size_t(const Order&)>& how_many) {
    select(name, [&] {
      std::vector<uint8_t> dropped(profile_.functions.size(), 1);
      for (const size_t i : spend_budget(accounts_of(profile_), books_.ledger().sources,
                                         context_.job.budgets.fair, how_many))
        dropped[i] = 0;
      erase_marked(profile_.functions, dropped);
    });
  }

  size_t count_fitting(const Order& order, uint64_t limit, const Destination& to) {
    // The trials start from a profile without functions, so that only the chosen ones are copied.
    auto functions = std::exchange(profile_.functions, {});
    const auto size_of = [&](size_t count) {
      Order chosen(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(count));
      std::ranges::sort(chosen);
      Profile trial = profile_;
      trial.functions.resize(count);
      for_each_index(count, 32, [&](size_t i) { trial.functions[i] = functions[chosen[i]]; });
      return output_size(std::move(trial), to);
    };
    std::vector<uint64_t> estimates(order.size());
    std::ranges::transform(order, estimates.begin(),
                           [&](size_t i) { return size_estimate(functions[i]); });
    const size_t count = most_that_fit(estimates, limit, size_of);
    if (const uint64_t least = count == 0 ? size_of(std::min<size_t>(1, order.size())) : 0;
        least > limit && std::ranges::is_sorted(order)) {
      fail("no function fits in --output-size-limit {}: with the hottest, the output has {}", limit,
           count_of(least, "byte"));
    }
    profile_.functions = std::move(functions);
    return count;
  }

  Profile& profile_;
  const JobContext& context_;
  Bookkeeper books_;
};

}  // namespace profmill
