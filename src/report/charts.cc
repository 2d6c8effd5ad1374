#include "report/charts.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/format.h>

#include "report/plot.h"
#include "report/walk.h"
#include "text/table.h"
#include "util/counts.h"
#include "util/strings.h"

namespace profmill::report {
namespace {

/// `noun` is "source" or "output".
std::string retention_chart(std::vector<BarGroup> groups, std::string_view noun) {
  constexpr size_t most = 16;
  const size_t count = groups.size();
  if (count == 0) return "";
  std::ranges::stable_sort(groups, {},
                           [](const BarGroup& group) { return rank_of(group.values.front()); });
  groups.resize(std::min(count, most));
  const std::string caption =
      count > most ? fmt::format("The {} worst-off of {}.", most, count_of(count, noun))
                   : fmt::format("The worst-off {} comes first.", noun);
  return figure(fmt::format("What each {} keeps", noun), caption + " A bad input counts as lost.",
                {"Samples", "Functions"}, bars(groups));
}

std::string source_chart(const Outcome& outcome) {
  const Ledger& ledger = outcome.ledger;
  if (ledger.status == Ledger::Status::failed || (outcome.outputs && ledger.sources.size() < 2))
    return "";
  std::vector<BarGroup> groups;
  groups.reserve(ledger.sources.size());
  for (const SourceRecord& source : ledger.sources)
    groups.push_back({source.name, {source.retained(), source.functions.retained()}});
  return retention_chart(std::move(groups), "source");
}

/// What an output that is not written would have kept is lost.
std::string output_chart(const std::vector<Ledger>& outputs) {
  std::vector<BarGroup> groups;
  groups.reserve(outputs.size());
  for (const Ledger& output : outputs) {
    groups.push_back(
        output.status == Ledger::Status::done
            ? BarGroup{output.output, {kept_by_output(output), output.functions.retained()}}
            : BarGroup{fmt::format("{} ({})", output.output, name_of(output.status)),
                       {no_figure, no_figure}});
  }
  return retention_chart(std::move(groups), "output");
}

std::string loss_chart(const Ledger& ledger) {
  const auto lost = [](const Change& in_step, const Change& overall) {
    const Uint128 before = in_step.exact_before();
    return fraction(before - std::min(before, in_step.exact_after()), overall.exact_before());
  };
  std::vector<BarGroup> groups;
  groups.reserve(ledger.steps.size());
  for (const Step& step : ledger.steps) {
    groups.push_back({step.name,
                      {lost(step.samples, ledger.samples), lost(step.functions, ledger.functions),
                       lost(step.call_targets, ledger.call_targets)}});
  }
  if (groups.empty()) return "";
  return figure("What each step removes", "As a share of what there was before the first.",
                {"Samples", "Functions", "Call targets"}, bars(groups));
}

/// Profiles are so skewed that both axes are logarithmic: functions kept, and samples lost.
std::string budget_chart(const Outcome& outcome) {
  const Ledger& ledger = outcome.ledger;
  if (ledger.curve.empty() || std::isnan(ledger.retained())) return "";
  const auto decades = [](uint64_t functions) {
    return std::log10(static_cast<double>(std::max<uint64_t>(functions, 1)));
  };
  const auto x = [&](uint64_t functions) {
    return decades(functions) / std::max(1.0, decades(ledger.curve.back().functions));
  };
  const auto y = [](double retained) {
    constexpr double nines = 4;
    return std::isnan(retained)
               ? retained
               : std::clamp(-std::log10(std::max(1 - retained, 1e-9)) / nines, 0.0, 1.0);
  };

  Plot plot{.description = "The table \"Figures of the budget chart\" has these figures."};
  for (const double retained : {0.0, 0.9, 0.99, 0.999, 0.9999})
    plot.y_ticks.push_back({y(retained), fmt::format("{:g}%", 100 * retained)});
  const uint64_t step = ledger.curve.back().functions < 100'000 ? 10 : 100;
  for (uint64_t functions = 1; x(functions) <= 1; functions *= step)
    plot.x_ticks.push_back({x(functions), with_commas(functions)});

  std::vector<std::string> names;
  for (const auto& [name, retained] :
       {std::pair(std::string_view("All samples"), &CurvePoint::retained),
        {worst_off_on_curve(outcome), &CurvePoint::worst_retained}}) {
    if (name.empty()) continue;
    names.emplace_back(name);
    std::vector<Plot::Point>& points = plot.series.emplace_back();
    for (const CurvePoint& point : ledger.curve)
      points.push_back({x(point.functions), y(point.*retained)});
  }
  std::string caption =
      outcome.outputs ? "By the number of functions per output." : "By the number of functions.";
  if (const std::optional<uint64_t> budget = function_budget(ledger)) {
    plot.marks.push_back({x(*budget), "budget"});
    caption += fmt::format(" The dashed line is the budget of {}.", with_commas(*budget));
  }
  return figure("What a budget would keep", caption, names, html_of(plot));
}

}  // namespace

std::string_view worst_off_on_curve(const Outcome& outcome) {
  const bool has_several_sources = outcome.ledger.sources.size() > 1;
  if (!outcome.outputs) return has_several_sources ? "The worst-off source" : "";
  return has_several_sources ? "The least that any output keeps of a source"
                             : "The worst-off output";
}

std::string charts_of(const Outcome& outcome) {
  return fmt::format("<div class=\"charts\">{}{}{}{}</div>\n",
                     outcome.outputs ? output_chart(*outcome.outputs) : "", budget_chart(outcome),
                     loss_chart(outcome.ledger), source_chart(outcome));
}

}  // namespace profmill::report
