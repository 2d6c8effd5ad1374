#include "trend/charts.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "ledger/figures.h"
#include "report/plot.h"
#include "text/escape.h"
#include "text/table.h"
#include "util/strings.h"

namespace profmill::trend {
namespace {

using report::Plot;

struct Quantity {
  std::string_view title;
  double Figures::* figure;
  bool is_share;
};

/// An axis with round numbers at its ends and in its middle.
struct Axis {
  double low = 0;
  double high = 1;

  /// Shares mostly lie just under 100%, so their axis starts as high as it can.
  static Axis for_shares(double least) {
    for (const double low : {0.99, 0.98, 0.96, 0.9, 0.8, 0.6}) {
      if (least >= low) return {low, 1};
    }
    return {};
  }

  static Axis for_counts(double most) {
    const double unit = std::pow(10, std::floor(std::log10(std::max(most / 2, 1.0))));
    return {0, 2 * unit * std::ceil(std::max(most / 2, 1.0) / unit)};
  }

  double place_of(double value) const {
    return std::isnan(value) ? value : std::clamp((value - low) / (high - low), 0.0, 1.0);
  }
};

class TrackCharts {
 public:
  TrackCharts(const History& history, const Track& track) : history_(history), track_(track) {
    // The palette has colours for five sources beside the whole. The worst-off get them.
    constexpr size_t most_sources = 5;
    std::map<std::string, double> least_retained;
    for (const size_t run : track.runs) {
      for (const auto& [source, figures] : history.entry_of(track, run).sources) {
        double& least = least_retained.try_emplace(source, no_figure).first->second;
        least = std::fmin(least, figures.retained);
      }
    }
    for (const auto& [source, least] : least_retained) sources_.push_back(source);
    std::ranges::stable_sort(
        sources_, {}, [&](const std::string& source) { return rank_of(least_retained[source]); });
    hidden_sources_ = sources_.size() - std::min(sources_.size(), most_sources);
    // A lone source differs from the whole only in that its bad inputs count as lost.
    const bool says_more = sources_.size() > 1 || std::ranges::any_of(track.runs, [&](size_t run) {
                             return history.entry_of(track, run).figures.bad_inputs > 0;
                           });
    sources_.resize(says_more ? sources_.size() - hidden_sources_ : 0);
  }

  std::string legend() const {
    if (sources_.empty()) return "";
    std::vector<std::string> names = {"all that was read"};
    for (const std::string& source : sources_)
      names.push_back(sources_.size() == 1 ? "with bad inputs as lost" : source);
    if (hidden_sources_ > 0)
      names.back() += fmt::format(" (and {} more, not shown)", with_commas(hidden_sources_));
    return report::legend(names);
  }

  /// Empty if no run has this figure.
  std::string chart(const Quantity& quantity) const {
    Plot plot = frame();
    plot.series.resize(1 + sources_.size());
    double least = no_figure;
    double most = no_figure;
    for (const size_t run : track_.runs) {
      const Entry& entry = history_.entry_of(track_, run);
      for (size_t i = 0; i < plot.series.size(); ++i) {
        const auto source = i == 0 ? entry.sources.end() : entry.sources.find(sources_[i - 1]);
        const double of_source =
            source == entry.sources.end() ? no_figure : source->second.*quantity.figure;
        const double value = i == 0 ? entry.figures.*quantity.figure : of_source;
        plot.series[i].push_back({x_of(history_.runs[run].started), value});
        least = std::fmin(least, value);
        most = std::fmax(most, value);
      }
    }
    if (std::isnan(most)) return "";
    const auto text_of = quantity.is_share ? percent : count_text;
    const std::string caption = "In the last run: " + text_of(plot.series.front().back().y);
    plot.description =
        fmt::format("{}, from {} to {}", quantity.title, text_of(least), text_of(most));

    const Axis axis = quantity.is_share ? Axis::for_shares(least) : Axis::for_counts(most);
    for (std::vector<Plot::Point>& points : plot.series) {
      for (Plot::Point& point : points) point.y = axis.place_of(point.y);
    }
    for (const double place : {0.0, 0.5, 1.0}) {
      const double value = std::lerp(axis.low, axis.high, place);
      plot.y_ticks.push_back(
          {place, quantity.is_share ? fmt::format("{:g}%", 100 * value) : count_text(value)});
    }
    return report::figure(quantity.title, caption, {}, html_of(plot));
  }

 private:
  /// All charts share their time axis.
  double x_of(Moment moment) const {
    const Moment first = history_.runs.front().started;
    const auto span = history_.runs.back().started - first;
    return span.count() == 0 ? 0.5 : fraction((moment - first).count(), span.count());
  }

  Plot frame() const {
    constexpr size_t most_dots = 62;
    Plot plot{.has_dots = track_.runs.size() <= most_dots};
    const Moment first = history_.runs.front().started;
    const Moment last = history_.runs.back().started;
    for (const Moment moment : {first, first + (last - first) / 2, last}) {
      const std::string day = day_text(std::chrono::floor<std::chrono::days>(moment));
      plot.x_ticks.push_back(
          {x_of(moment), last - first > std::chrono::days(300) ? day.substr(0, 7) : day.substr(5)});
    }
    for (const size_t run : track_.runs) {
      const bool is_done = history_.entry_of(track_, run).is_done();
      if (!is_done || std::ranges::binary_search(track_.flagged, run))
        plot.marks.push_back({x_of(history_.runs[run].started), is_done ? "odd" : "stopped"});
    }
    return plot;
  }

  const History& history_;
  const Track& track_;
  /// Those that get a line of their own.
  std::vector<std::string> sources_;
  size_t hidden_sources_ = 0;
};

}  // namespace

std::string staleness_of(const Track& track) {
  if (!track.last_written) return "never";
  const uint64_t days = days_since(*track.last_written);
  return days == 0 ? "under a day ago" : count_of(days, "day") + " ago";
}

std::string title_of(const Track& track) {
  return track.is_total ? "all of " + track.output : track.output;
}

std::string charts_of(const History& history, const Track& track) {
  const TrackCharts charts(history, track);
  std::string html;
  for (const Quantity& quantity : {Quantity{"Samples kept", &Figures::retained, true},
                                   {"Functions", &Figures::functions, false},
                                   {"Similarity to the baseline", &Figures::similarity, true},
                                   {"Bad inputs", &Figures::bad_inputs, false}})
    html += charts.chart(quantity);
  return fmt::format(
      R"(<article><h2>{}</h2><p class="note">Last written {}. A red bar marks a run that failed or was refused, and a dotted line one that stands out. For a source, a bad input counts as lost.</p>{}<div>{}</div></article>)"
      "\n",
      html_text(title_of(track)), staleness_of(track), charts.legend(), html);
}

}  // namespace profmill::trend
