#include "runtime/totals.h"

#include <algorithm>
#include <map>
#include <span>
#include <string>

#include "util/counts.h"

namespace profmill {
namespace {

void add(Change& sum, const Change& change) {
  sum = {saturating_add(sum.before, change.before), saturating_add(sum.after, change.after)};
}

/// Finds items by name, adding those that are new.
template <class Item>
class ByName {
 public:
  explicit ByName(std::vector<Item>& items) : items_(items) {}

  Item& operator[](const std::string& name) {
    const auto [place, is_new] = index_.emplace(name, items_.size());
    if (is_new) items_.push_back({.name = name});
    return items_[place->second];
  }

 private:
  std::vector<Item>& items_;
  std::map<std::string, size_t> index_;
};

void add(ByName<SourceRecord>& sums, const std::vector<SourceRecord>& sources) {
  for (const SourceRecord& source : sources) {
    SourceRecord& sum = sums[source.name];
    add(sum.functions, source.functions);
    add(sum.exclusive_functions, source.exclusive_functions);
    add(sum.samples, source.samples);
    add(sum.calls, source.calls);
  }
}

/// A ledger and a step have these in common.
template <class Figures>
void add_figures(Figures& sum, const Figures& figures) {
  add(sum.functions, figures.functions);
  add(sum.samples, figures.samples);
  add(sum.call_targets, figures.call_targets);
  add(sum.calls, figures.calls);
}

void add_steps(const std::vector<Ledger>& outputs, std::vector<Step>& sums) {
  ByName steps(sums);
  for (const Ledger& output : outputs) {
    for (const Step& step : output.steps) add_figures(steps[step.name], step);
  }
  for (Step& sum : sums) {
    ByName sources(sum.sources);
    for (const Ledger& output : outputs) {
      const auto step = std::ranges::find(output.steps, sum.name, &Step::name);
      if (step != output.steps.end()) add(sources, step->sources);
    }
  }
}

/// The curves share their scale, and each stays level once its output has no more functions.
std::vector<CurvePoint> add_curves(const std::vector<Ledger>& outputs) {
  std::vector<CurvePoint> sum;
  for (const Ledger& output : outputs) {
    if (!output.curve.empty() &&
        (sum.empty() || output.curve.back().functions > sum.back().functions))
      sum = output.curve;
  }
  for (size_t i = 0; i < sum.size(); ++i) {
    sum[i] = {sum[i].functions, 0, 1};
    for (const Ledger& output : outputs) {
      if (output.curve.empty()) continue;
      const CurvePoint& point = output.curve[std::min(i, output.curve.size() - 1)];
      sum[i].samples = saturating_add(sum[i].samples, point.samples);
      sum[i].worst_retained = std::min(sum[i].worst_retained, point.worst_retained);
    }
  }
  return sum;
}

/// The `most` hottest of the fates in each output's `list`.
std::vector<Fate> join_fates(const std::vector<Ledger>& outputs, std::vector<Fate> Ledger::* list,
                             size_t most) {
  std::vector<std::pair<const Fate*, const Ledger*>> all;
  for (const Ledger& output : outputs) {
    for (const Fate& fate : output.*list) all.emplace_back(&fate, &output);
  }
  std::ranges::stable_sort(all, std::greater(),
                           [](const auto& item) { return item.first->samples; });
  std::vector<Fate> fates;
  for (const auto& [fate, output] : std::span(all).first(std::min(most, all.size())))
    fates.emplace_back(*fate).output = output->output;
  return fates;
}

}  // namespace

void add_up(const std::vector<Ledger>& outputs, Ledger& totals) {
  ByName sources(totals.sources);
  for (const Ledger& output : outputs) {
    add_figures(totals, output);
    add(totals.shared_functions, output.shared_functions);
    add(sources, output.sources);
    totals.conflicts.records += output.conflicts.records;
    totals.conflicts.samples = saturating_add(totals.conflicts.samples, output.conflicts.samples);
    totals.saturated_functions += output.saturated_functions;
    totals.budget = std::max(totals.budget, output.budget);
    if (output.renamed) {
      const Renamed so_far = totals.renamed.value_or(Renamed());
      totals.renamed = {so_far.names + output.renamed->names,
                        so_far.ambiguous + output.renamed->ambiguous};
    }
  }
  add_steps(outputs, totals.steps);
  totals.curve = add_curves(outputs);
  totals.dropped = join_fates(outputs, &Ledger::dropped, 1000);
  totals.explained = join_fates(outputs, &Ledger::explained, max_count);
}

}  // namespace profmill
