
#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <string>
#include <tuple>

#include "ledger/figures.h"
#include "util/counts.h"

namespace profmill {
namespace {

void add(Change& sum, const Change& change) {
  sum = Change::of(sum.exact_before() + change.exact_before(),
                   sum.exact_after() + change.exact_after());
}

/// Finds a batch's sources by name.
class SourceIndex {
 public:
  /// Enters the sources in the order of the outputs, and then those that have no output.
  SourceIndex(const std::vector<Ledger>& outputs, Ledger& totals) {
    const auto enter = [&](const std::string& name) -> SourceRecord& {
      const auto [place, is_new] = places_.emplace(name, totals.sources.size());
      if (is_new) totals.sources.push_back({.name = name});
      return totals.sources[place->second];
    };
    for (const Ledger& output : outputs) {
      for (const SourceRecord& source : output.sources) enter(source.name);
    }
    for (const InputRecord& input : totals.inputs) {
      const bool is_chosen = input.status != InputRecord::Status::skipped || input.error.empty();
      if (!is_chosen || input.source.empty()) continue;
      Change& inputs = enter(input.source).inputs;
      ++inputs.before;
      inputs.after += input.status == InputRecord::Status::ok ? 1U : 0U;
    }
  }

  /// Calls `visit(ours, theirs)` for each figure of a ledger or a step, and of its sources.
  template <class Figures, class Visit>
  void pair(Figures& of_totals, const Figures& of_output, const Visit& visit) const {
    pair_figures(of_totals, of_output, visit);
    for (const SourceRecord& source : of_output.sources)
      pair_figures(of_totals.sources[places_.at(source.name)], source, visit);
  }

 private:
  std::map<std::string, size_t> places_;
};

/// Call while the totals are still 0. Some steps occur only in the outputs that need them.
void list_steps(const std::vector<Ledger>& outputs, Ledger& totals) {
  std::vector<Step>& steps = totals.steps;
  for (const Ledger& output : outputs) {
    auto next = steps.begin();
    for (const Step& step : output.steps) {
      auto known = std::ranges::find(steps, step.name, &Step::name);
      if (known == steps.end())
        known = steps.insert(next, idle_step(step.name, totals, &Change::exact_before));
      next = known + 1;
    }
  }
}

/// An output passes unchanged through the steps that it lacks, so that each step of the totals
/// starts where the last ended.
void add_steps(const Ledger& output, const SourceIndex& index, std::vector<Step>& sums) {
  const Step* last = nullptr;
  for (Step& sum : sums) {
    if (const auto own = std::ranges::find(output.steps, sum.name, &Step::name);
        own != output.steps.end()) {
      last = &*own;
      index.pair(sum, *own, add);
    } else {
      index.pair(sum,
                 last != nullptr ? idle_step("", *last, &Change::exact_after)
                                 : idle_step("", output, &Change::exact_before),
                 add);
    }
  }
}

/// What an output would have kept is lost if it is not written.
void drop_unwritten(const std::vector<Ledger>& outputs, const SourceIndex& index, Ledger& totals) {
  const auto is_lost = [](const Ledger& output) {
    return output.status != Ledger::Status::done && output.functions.after > 0;
  };
  if (std::ranges::none_of(outputs, is_lost)) return;
  const auto subtract = [](Change& sum, const Change& change) {
    sum = Change::of(sum.exact_before(), sum.exact_after() - change.exact_after());
  };
  record_step(totals, "not-written", [&] {
    for (const Ledger& output : outputs) {
      if (!is_lost(output)) continue;
      index.pair(totals, output, subtract);
      subtract(totals.shared_functions, output.shared_functions);
    }
  });
}

/// The curves share their scale, and each stays level once its output has no more functions.
std::vector<CurvePoint> add_curves(const std::vector<Ledger>& outputs, const Ledger& totals) {
  std::vector<CurvePoint> sum;
  for (const Ledger& output : outputs) {
    if (!output.curve.empty() &&
        (sum.empty() || output.curve.back().functions > sum.back().functions))
      sum = output.curve;
  }
  for (size_t i = 0; i < sum.size(); ++i) {
    sum[i] = {sum[i].functions, 0, no_figure, 0};
    for (const Ledger& output : outputs) {
      if (output.curve.empty()) continue;
      const CurvePoint& point = output.curve[std::min(i, output.curve.size() - 1)];
      sum[i].samples = saturating_add(sum[i].samples, point.samples);
      sum[i].worst_retained = std::fmin(sum[i].worst_retained, point.worst_retained);
      if (output.samples.before > 0)
        sum[i].retained +=
            point.retained * fraction(output.samples.exact_before(), totals.samples.exact_before());
    }
  }
  return sum;
}

void add_redacted(const Redacted& redacted, Ledger& totals) {
  Redacted& sum = totals.redacted ? *totals.redacted : totals.redacted.emplace();
  sum.names += redacted.names;
  for (const auto& [rule, names] : redacted.matches) sum.matches[rule] += names;
}

void add_recordings(const RecordingFigures& figures, Ledger& totals) {
  using Figures = RecordingFigures;
  Figures& sum = totals.recordings ? *totals.recordings : totals.recordings.emplace();
  sum.has_branches |= figures.has_branches;
  for (uint64_t Figures::* count :
       {&Figures::samples, &Figures::lost_samples, &Figures::attributed, &Figures::in_other_files,
        &Figures::invalid, &Figures::without_debug_info})
    sum.*count = saturating_add(sum.*count, figures.*count);
}

std::vector<SmallestBudget> largest_budgets(const std::vector<Ledger>& outputs) {
  const auto raise = [](std::optional<uint64_t>& largest, std::optional<uint64_t> budget) {
    largest = largest && budget ? std::max(largest, budget) : std::nullopt;
  };
  std::vector<SmallestBudget> largest;
  for (const Ledger& output : outputs) {
    if (largest.empty()) largest = output.smallest_budgets;
    for (size_t i = 0; i < output.smallest_budgets.size(); ++i) {
      raise(largest[i].for_all_samples, output.smallest_budgets[i].for_all_samples);
      raise(largest[i].for_every_source, output.smallest_budgets[i].for_every_source);
    }
  }
  return largest;
}

/// Up to `most` of the fates in each output's `list`, hottest first. The outputs take turns to give
/// one, so that a large output cannot crowd out the others.
std::vector<Fate> join_fates(std::vector<const Ledger*> outputs, std::vector<Fate> Ledger::* list,
                             size_t most) {
  std::vector<Fate> fates;
  for (size_t turn = 0; !outputs.empty() && fates.size() < most; ++turn) {
    std::erase_if(outputs, [&](const Ledger* output) { return (output->*list).size() == turn; });
    for (const Ledger* output :
         std::span(outputs).first(std::min(outputs.size(), most - fates.size())))
      fates.emplace_back((output->*list)[turn]).output = output->output;
  }
  std::ranges::sort(fates, [](const Fate& a, const Fate& b) {
    return std::tie(b.samples, a.output, a.rank) < std::tie(a.samples, b.output, b.rank);
  });
  return fates;
}

}  // namespace

double kept_by_output(const Ledger& output) {
  return output.retained() * fraction(output.count(InputRecord::Status::ok), output.inputs.size());
}

std::vector<const Ledger*> worst_first(const std::vector<Ledger>& outputs) {
  std::vector<std::tuple<bool, double, const Ledger*>> ranks;
  ranks.reserve(outputs.size());
  for (const Ledger& output : outputs)
    ranks.emplace_back(output.status == Ledger::Status::done, rank_of(kept_by_output(output)),
                       &output);
  std::ranges::sort(ranks);
  std::vector<const Ledger*> ranked(ranks.size());
  std::ranges::transform(ranks, ranked.begin(), [](const auto& rank) { return std::get<2>(rank); });
  return ranked;
}

void add_up(const std::vector<Ledger>& outputs, Ledger& totals) {
  const SourceIndex index(outputs, totals);
  list_steps(outputs, totals);
  for (const Ledger& output : outputs) {
    index.pair(totals, output, add);
    add_steps(output, index, totals.steps);
    add(totals.shared_functions, output.shared_functions);
    totals.matched_filters.insert(output.matched_filters.begin(), output.matched_filters.end());
    if (const std::optional<Redacted>& redacted = output.redacted) add_redacted(*redacted, totals);
    totals.counts_object_files |= output.counts_object_files;
    if (const auto& recordings = output.recordings) add_recordings(*recordings, totals);
    totals.conflicts.records += output.conflicts.records;
    totals.conflicts.samples = saturating_add(totals.conflicts.samples, output.conflicts.samples);
    totals.saturated_functions += output.saturated_functions;
    totals.budget = std::max(totals.budget, output.budget);
    if (const std::optional<Renamed>& renamed = output.renamed) {
      const Renamed so_far = totals.renamed.value_or(Renamed());
      totals.renamed = {so_far.names + renamed->names, so_far.ambiguous + renamed->ambiguous};
    }
  }
  drop_unwritten(outputs, index, totals);
  totals.curve = add_curves(outputs, totals);
  totals.smallest_budgets = largest_budgets(outputs);
  const std::vector<const Ledger*> ranked = worst_first(outputs);
  totals.dropped = join_fates(ranked, &Ledger::dropped, most_dropped_listed);
  totals.explained = join_fates(ranked, &Ledger::explained, max_count);
}

}  // namespace profmill
