#include "report/plot.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "ledger/figures.h"
#include "text/escape.h"
#include "text/table.h"

namespace profmill::report {
namespace {

std::string path(std::string_view steps, std::string_view style) {
  return fmt::format(R"(<path d="{}" class="{}"/>)", steps, style);
}

std::string upright(double x, std::string_view style) {
  return path(fmt::format("M{:.2f} 0V100", 100 * x), style);
}

/// A dot is a line without length, since a circle would stretch.
std::string series_paths(const std::vector<Plot::Point>& points, size_t number, bool has_dots) {
  std::string line;
  std::string dots;
  bool is_after_gap = true;
  for (const auto& [x, y] : points) {
    const bool starts_anew = std::exchange(is_after_gap, std::isnan(y));
    if (is_after_gap) continue;
    const std::string place = fmt::format("{:.2f} {:.2f}", 100 * x, 100 * (1 - y));
    line += (starts_anew ? "M" : "L") + place;
    dots += fmt::format("M{}h0", place);
  }
  return path(line, fmt::format("line s{}", number)) +
         (has_dots ? path(dots, fmt::format("line dots s{}", number)) : "");
}

}  // namespace

std::string legend(const std::vector<std::string>& names) {
  std::string keys;
  for (size_t i = 0; i < names.size(); ++i)
    keys += fmt::format(R"(<span class="key s{}">{}</span> )", i, html_text(names[i]));
  return fmt::format(R"(<p class="legend">{}</p>)", keys);
}

std::string figure(std::string_view title, std::string_view caption,
                   const std::vector<std::string>& series, std::string_view chart) {
  return fmt::format("<figure><h3>{}</h3><figcaption>{}</figcaption>{}{}</figure>", title,
                     html_text(caption), legend(series), chart);
}

std::string bars(const std::vector<BarGroup>& groups) {
  std::string html;
  for (const auto& [name, values] : groups) {
    html += fmt::format("<div><span>{}</span><div>", html_text(name));
    for (size_t i = 0; i < values.size(); ++i) {
      html += fmt::format(
          R"(<p><span class="track"><i class="s{}" style="width:{:.1f}%"></i></span><small>{}</small></p>)",
          i, 100 * std::clamp(rank_of(values[i]), 0.0, 1.0), percent(values[i]));
    }
    html += "</div></div>";
  }
  return fmt::format(R"(<div class="bars">{}</div>)", html);
}

std::string html_of(const Plot& plot) {
  std::string svg;
  std::string labels;
  for (const auto& [y, label] : plot.y_ticks) {
    svg += path(fmt::format("M0 {:.2f}H100", 100 * (1 - y)), "grid");
    labels += fmt::format(R"(<small class="y" style="bottom:{:.1f}%">{}</small>)", 100 * y, label);
  }
  for (const auto& [x, label] : plot.x_ticks) {
    svg += upright(x, "grid");
    labels += fmt::format(R"(<small class="x" style="left:{:.1f}%">{}</small>)", 100 * x, label);
  }
  for (const auto& [x, style] : plot.marks) svg += upright(x, style);
  // The first series is drawn last, so that it lies on top.
  for (size_t i = plot.series.size(); i-- > 0;)
    svg += series_paths(plot.series[i], i, plot.has_dots);
  return fmt::format(
      R"(<div class="plot"><svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="{}">{}</svg>{}</div>)",
      html_text(plot.description), svg, labels);
}

}  // namespace profmill::report
