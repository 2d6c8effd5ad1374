// Arithmetic on the figures of ledgers, steps and sources.
#pragma once

#include <cmath>
#include <cstddef>
#include <string_view>
#include <vector>

#include "profmill/ledger.h"

namespace profmill {

/// Calls `visit(ours, theirs)` for each figure that a ledger and a step have in common.
template <class Ours, class Theirs, class Visit>
void pair_figures(Ours& ours, const Theirs& theirs, const Visit& visit) {
  visit(ours.functions, theirs.functions);
  visit(ours.samples, theirs.samples);
  visit(ours.call_targets, theirs.call_targets);
  visit(ours.calls, theirs.calls);
}

/// The same for the figures of a source that steps change.
template <class Visit>
void pair_figures(SourceRecord& ours, const SourceRecord& theirs, const Visit& visit) {
  visit(ours.functions, theirs.functions);
  visit(ours.exclusive_functions, theirs.exclusive_functions);
  visit(ours.samples, theirs.samples);
  visit(ours.calls, theirs.calls);
}

/// The same for a ledger or step and all its sources, which both must have in the same order.
template <class Ours, class Theirs, class Visit>
void pair_all_figures(Ours& ours, const Theirs& theirs, const Visit& visit) {
  pair_figures(ours, theirs, visit);
  for (size_t i = 0; i < ours.sources.size(); ++i)
    pair_figures(ours.sources[i], theirs.sources[i], visit);
}

/// A step that changes nothing, where `figures` stand before or after their own change.
template <class Figures>
Step idle_step(std::string_view name, const Figures& figures, WideCount (Change::*side)() const) {
  Step step{.name = std::string(name)};
  for (const SourceRecord& source : figures.sources) step.sources.push_back({.name = source.name});
  pair_all_figures(step, figures, [&](Change& ours, const Change& theirs) {
    ours = Change::of((theirs.*side)(), (theirs.*side)());
  });
  return step;
}

/// Adds a step to the ledger, for what `change` does to the ledger's figures.
template <class Action>
void record_step(Ledger& ledger, std::string_view name, const Action& change) {
  Step step = idle_step(name, ledger, &Change::exact_after);
  change();
  pair_all_figures(step, ledger, [](Change& ours, const Change& theirs) {
    ours = Change::of(ours.exact_before(), theirs.exact_after());
  });
  ledger.steps.push_back(std::move(step));
}

/// For ranking sources or outputs. One without a figure comes first, since nothing shows it to be
/// well.
inline double rank_of(double retained) {
  return std::isnan(retained) ? -1 : retained;
}

/// The share of its samples that an output keeps. As for a source, each bad input counts as an
/// average one that was lost whole.
double kept_by_output(const Ledger& output);

/// The outputs that are not done, and then the others by what they keep, the least first.
std::vector<const Ledger*> worst_first(const std::vector<Ledger>& outputs);

/// How many dropped functions a report lists at most.
inline constexpr size_t most_dropped_listed = 1000;

/// The first step, if merging had conflicts.
inline constexpr std::string_view conflicts_step = "conflicts";

/// Adds the figures of a batch's outputs to `totals`. Steps and sources are matched by name.
void add_up(const std::vector<Ledger>& outputs, Ledger& totals);

}  // namespace profmill
