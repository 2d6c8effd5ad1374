#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include <fmt/format.h>

#include "report/document.h"
#include "report/walk.h"
#include "text/escape.h"
#include "text/table.h"
#include "util/counts.h"
#include "util/strings.h"

namespace profmill::report {
namespace {

constexpr double width = 560;

/// A series takes the colour of its place in the legend.
std::string figure(std::string_view title, std::string_view caption,
                   const std::vector<std::string_view>& legend, double height,
                   std::string_view svg) {
  std::string keys;
  for (size_t i = 0; i < legend.size(); ++i)
    keys += fmt::format(R"(<span class="key s{}">{}</span>)", i, legend[i]);
  return fmt::format(R"(<figure><h2>{0}</h2><figcaption>{1}</figcaption><p class="legend">{2}</p>)"
                     R"(<svg viewBox="0 0 {3} {4}" role="img" aria-label="{0}">{5}</svg></figure>)",
                     title, caption, keys, width, height, svg);
}

std::string label(double x, double y, std::string_view style, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" class="{}">{}</text>)", x, y, style,
                     html_text(text));
}

std::string line(double x1, double y1, double x2, double y2, std::string_view style) {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" class="{}"/>)", x1, y1, x2, y2,
                     style);
}

struct BarGroup {
  std::string name;
  /// From 0 to 1, one per series.
  std::vector<double> values;
};

std::string bar_chart(std::string_view title, std::string_view caption,
                      const std::vector<std::string_view>& legend,
                      const std::vector<BarGroup>& groups) {
  constexpr double left = 150;
  constexpr double full = width - left - 56;
  constexpr double bar = 11;
  constexpr size_t longest_name = 22;
  const double pitch = bar * static_cast<double>(legend.size()) + 8;
  std::string svg;
  double y = 2;
  for (const auto& [name, values] : groups) {
    const std::string shown =
        name.size() > longest_name ? "\u2026" + name.substr(name.size() - longest_name + 1) : name;
    svg += fmt::format("<g><title>{}</title>{}", html_text(name),
                       label(left - 8, y + pitch / 2, "end", shown));
    for (size_t i = 0; i < values.size(); ++i) {
      const double top = y + bar * static_cast<double>(i);
      const double length = full * std::clamp(rank_of(values[i]), 0.0, 1.0);
      svg += fmt::format(
          R"(<rect x="{0}" y="{1:.1f}" width="{2}" height="{3}" class="track"/><rect x="{0}" y="{1:.1f}" width="{4:.1f}" height="{3}" class="s{5}"/>)",
          left, top, full, bar - 2, length, i);
      svg += label(width - 2, top + bar - 2, "end small", percent(values[i]));
    }
    svg += "</g>";
    y += pitch;
  }
  return groups.empty() ? "" : figure(title, caption, legend, y, svg);
}

/// Profiles are so skewed that both axes are logarithmic: functions kept, and samples lost.
class CurvePlot {
 public:
  static constexpr double height = 300;

  explicit CurvePlot(uint64_t most_functions)
      : decades_(std::max(1.0, std::log10(static_cast<double>(most_functions)))) {}

  double x(uint64_t functions) const {
    return left + (width - left - 24) *
                      std::log10(static_cast<double>(std::max<uint64_t>(functions, 1))) / decades_;
  }
  static double y(double retained) {
    return bottom -
           (bottom - top) * std::clamp(-std::log10(std::max(1 - retained, 1e-9)) / nines, 0.0, 1.0);
  }

  std::string axes(std::string_view x_title) const {
    std::string svg;
    for (const double retained : {0.0, 0.5, 0.9, 0.99, 0.999, 0.9999}) {
      svg += line(left, y(retained), width - 24, y(retained), "grid") +
             label(left - 6, y(retained) + 4, "end small", fmt::format("{:g}%", 100 * retained));
    }
    for (uint64_t functions = 1; x(functions) <= width - 23; functions *= 10) {
      svg += line(x(functions), top, x(functions), bottom, "grid") +
             label(x(functions), bottom + 15, "middle small", with_commas(functions));
    }
    return svg + label((left + width) / 2, height - 4, "middle", x_title);
  }

  std::string series(const std::vector<CurvePoint>& curve, int number,
                     const std::function<double(const CurvePoint&)>& retained) const {
    std::string points;
    std::string dots;
    for (const CurvePoint& point : curve) {
      points += fmt::format("{:.1f},{:.1f} ", x(point.functions), y(retained(point)));
      dots += fmt::format(
          R"(<circle cx="{:.1f}" cy="{:.1f}" r="6" class="dot s{}"><title>{}: {}</title></circle>)",
          x(point.functions), y(retained(point)), number, count_of(point.functions, "function"),
          percent(retained(point)));
    }
    return fmt::format(R"(<polyline points="{}" class="s{}"/>{})", points, number, dots);
  }

  std::string mark(uint64_t functions, double retained) const {
    const bool on_the_left = x(functions) < width / 2;
    return line(x(functions), top - 6, x(functions), bottom, "budget") +
           fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4" class="chosen"/>)", x(functions),
                       y(retained)) +
           label(x(functions), top - 10, on_the_left ? "strong" : "end strong",
                 fmt::format("Budget: {}, keeping {}", count_of(functions, "function"),
                             percent(retained)));
  }

 private:
  static constexpr double left = 52;
  static constexpr double top = 26;
  static constexpr double bottom = height - 38;
  static constexpr double nines = 4;

  double decades_;
};

}  // namespace

std::string retention_chart(const Ledger& ledger) {
  constexpr size_t most = 16;
  if (ledger.status == Ledger::Status::failed) return "";
  std::vector<BarGroup> groups;
  groups.reserve(ledger.sources.size());
  for (const SourceRecord& source : ledger.sources)
    groups.push_back({source.name, {source.retained(), source.functions.retained()}});
  std::ranges::stable_sort(groups, {},
                           [](const BarGroup& group) { return rank_of(group.values.front()); });
  groups.resize(std::min(groups.size(), most));
  const std::string caption =
      ledger.sources.size() > most
          ? fmt::format("The {} worst-off of {} sources.", most, with_commas(ledger.sources.size()))
          : "The worst-off source comes first.";
  return bar_chart("What each source keeps", caption, {"Samples", "Functions"}, groups);
}

std::string loss_chart(const Ledger& ledger) {
  std::vector<BarGroup> groups;
  for (const Step& step : ledger.steps) {
    const auto lost = [](const Change& in_step, const Change& overall) {
      const Uint128 before = in_step.exact_before();
      return fraction(before - std::min(before, in_step.exact_after()), overall.exact_before());
    };
    groups.push_back({step.name,
                      {lost(step.samples, ledger.samples), lost(step.functions, ledger.functions),
                       lost(step.call_targets, ledger.call_targets)}});
  }
  return bar_chart("What each step removes", "As a share of what there was before the first.",
                   {"Samples", "Functions", "Call targets"}, groups);
}

std::string budget_chart(const Outcome& outcome) {
  const Ledger& ledger = outcome.ledger;
  if (ledger.curve.empty() || std::isnan(ledger.retained())) return "";
  const CurvePlot plot(ledger.curve.back().functions);
  std::vector<std::string_view> legend = {"All samples"};
  std::string svg = plot.axes(outcome.outputs ? "Functions kept per output" : "Functions kept");
  if (ledger.sources.size() > 1 || outcome.outputs) {
    legend.emplace_back("Samples of the worst-off source");
    svg += plot.series(ledger.curve, 1, &CurvePoint::worst_retained);
  }
  svg += plot.series(ledger.curve, 0, &CurvePoint::retained);
  if (ledger.budget) svg += plot.mark(*ledger.budget, ledger.samples.retained());
  return figure("What a budget would keep", "Point at a curve for its figures.", legend,
                CurvePlot::height, svg);
}

}  // namespace profmill::report
