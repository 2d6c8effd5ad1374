// Runs the passes and budgets on a profile of any kind, and does all the bookkeeping for them.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <utility>
#include <vector>

#include "job/context.h"
#include "job/output_files.h"
#include "ledger/bookkeeper.h"
#include "ledger/budget.h"
#include "util/fail.h"
#include "util/parallel.h"
#include "util/strings.h"

namespace profmill {

/// The tests set this, so that the validators run after every step.
inline bool validates() {
  static const bool is_set = std::getenv("PROFMILL_VALIDATE") != nullptr;
  return is_set;
}

template <class Profile>
Accounts accounts_of(Profile& profile) {
  Accounts accounts(profile.functions.size());
  std::ranges::transform(profile.functions, accounts.begin(),
                         [](auto& function) { return &function.account; });
  return accounts;
}

template <class Profile>
class PassDriver {
 public:
  /// Enters the first figures in the ledger. The functions must be hottest first.
  PassDriver(Profile& profile, const JobContext& context, const Destination& to, Ledger& ledger)
      : profile_(profile),
        context_(context),
        to_(to),
        books_(ledger, *profile.names, labels(), first_accounts()) {}

  /// Those of the kind's table that the job asks for.
  void run_passes(bool after_budgets) {
    const PassContext context{context_.job.passes, context_.filter, context_.redaction,
                              to_.target,          books_.ledger(), context_.only_in.get()};
    for (const Pass<Profile>& pass : KindOf<Profile>::passes()) {
      if (pass.follows_budgets != after_budgets ||
          (pass.option != nullptr && !pass.option(context.options).second) ||
          (pass.is_needed != nullptr && !pass.is_needed(profile_, context)))
        continue;
      step(pass.name, [&] {
        pass.run(profile_, context);
        for_each_item(profile_.functions,
                      [](auto& function) { function.account.settle(measure_of(function)); });
        if (!is_hottest_first()) sort_hottest_first(profile_);
      });
    }
  }

  void apply_budgets() {
    const Budgets& budgets = context_.job.budgets;
    Ledger& ledger = books_.ledger();
    const Accounts accounts = accounts_of(profile_);
    const Order by_merit =
        budgets.fair ? fair_order(accounts, ledger.sources) : hottest_first(accounts);
    ledger.curve = budget_curve(accounts, ledger, by_merit);
    ledger.smallest_budgets = smallest_budgets(accounts, ledger, by_merit);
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
            [&](const Order& order) { return count_fitting(order, *budgets.output_size); });
    }
    if (budgets.any()) ledger.budget = profile_.functions.size();
  }

  Bookkeeper& books() { return books_; }

 private:
  template <class Change>
  void step(std::string_view name, const Change& change) {
    context_.check_cancelled();
    const StageClock::Timer timer(context_.clock, name);
    change();
    validate();
    books_.enter_step(name, accounts_of(profile_));
  }

  /// Merging has measured most functions while they were in the cache.
  Accounts first_accounts() {
    for_each_index(profile_.functions.size(), 256, [&](size_t i) {
      Account& account = profile_.functions[i].account;
      account.settle(account.is_measured ? account.measure : measure_of(profile_.functions[i]));
    });
    validate();
    return accounts_of(profile_);
  }

  bool is_hottest_first() const {
    return std::ranges::is_sorted(profile_.functions, [&](const auto& a, const auto& b) {
      return is_hotter(a, b, *profile_.names);
    });
  }

  void validate() const {
    if (!validates()) return;
    check_valid(profile_);
    require_invariant(is_hottest_first(), "the functions are hottest first");
    for (const auto& function : profile_.functions)
      function.account.check_valid(measure_of(function));
  }

  std::vector<Label> labels() const {
    std::vector<Label> result(profile_.functions.size());
    for_each_index(result.size(), 1024,
                   [&](size_t i) { result[i] = label_of(profile_.functions[i], *profile_.names); });
    return result;
  }

  void spend(std::string_view name, const std::function<size_t(const Order&)>& how_many) {
    step(name, [&] {
      std::vector<uint8_t> dropped(profile_.functions.size(), 1);
      for (const size_t i : spend_budget(accounts_of(profile_), books_.ledger().sources,
                                         context_.job.budgets.fair, how_many))
        dropped[i] = 0;
      erase_marked(profile_.functions, dropped);
    });
  }

  size_t count_fitting(const Order& order, uint64_t limit) {
    // The trials start from a profile without functions, so that only the chosen ones are copied.
    auto functions = std::exchange(profile_.functions, {});
    const auto size_of = [&](size_t count) {
      Order chosen(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(count));
      std::ranges::sort(chosen);
      Profile trial = profile_;
      trial.functions.resize(count);
      for_each_index(count, 32, [&](size_t i) { trial.functions[i] = functions[chosen[i]]; });
      return output_size(std::move(trial), to_);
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
  const Destination& to_;
  Bookkeeper books_;
};

}  // namespace profmill
