// The history for people.

#include <algorithm>
#include <ranges>
#include <set>
#include <span>

#include <fmt/format.h>

#include "report/document.h"
#include "trend/charts.h"
#include "util/strings.h"

namespace profmill::trend {
namespace {

using report::Cell;
using report::number_cell;
using report::share_cell;
using report::Table;

/// A batch may have thousands of outputs. The page charts those that most need a look.
std::span<const Track> charted(const History& history) {
  constexpr size_t most = 30;
  return std::span(history.tracks).first(std::min(most, history.tracks.size()));
}

Cell count_cell(double count) {
  return {count_text(count), rank_of(count)};
}

Cell time_cell(Moment moment) {
  return {readable_moment(moment), static_cast<double>(moment.time_since_epoch().count())};
}

std::string day_of(const Run& run) {
  return day_text(std::chrono::floor<std::chrono::days>(run.started));
}

Table output_table(const History& history) {
  Table table{"outputs",
              "Outputs",
              {"Output", "Last written", "Newest input", "Last run", "Samples kept", "Functions",
               "Flagged runs"}};
  for (const Track& track : history.tracks) {
    if (track.is_total) continue;
    const Entry& last = history.entry_of(track, track.runs.back());
    const uint64_t days = track.last_written ? days_since(*track.last_written) : max_count;
    table.rows.push_back(
        {{track.output},
         {staleness_of(track), static_cast<double>(days)},
         {track.newest_input ? day_text(*track.newest_input) : ""},
         {fmt::format("{} on {}", last.status, day_of(history.runs[track.runs.back()]))},
         share_cell(last.figures.retained),
         count_cell(last.figures.functions),
         number_cell(track.flagged.size())});
  }
  return table;
}

Table finding_table(const History& history) {
  Table table{"findings", "Runs that failed or stand out", {"Run", "Output", "Why"}};
  for (const Finding& finding : history.findings | std::views::reverse)
    table.rows.push_back(
        {time_cell(history.runs[finding.run].started), {finding.output}, {finding.text}});
  return table;
}

Table figure_table(const History& history) {
  Table table{"figures",
              "Figures of each run",
              {"Run", "Output", "Source", "Status", "Samples kept", "Functions", "Samples",
               "Similarity", "Bad inputs"}};
  if (charted(history).size() < history.tracks.size()) {
    table.note =
        fmt::format("This table and the charts have {} of {}. The CSV and JSON forms have all.",
                    charted(history).size(), count_of(history.tracks.size(), "output"));
  }
  for (const Track& track : charted(history)) {
    for (const size_t run : track.runs) {
      const Entry& entry = history.entry_of(track, run);
      const auto add = [&](const std::string& source, const Figures& figures) {
        table.rows.push_back({time_cell(history.runs[run].started),
                              {title_of(track)},
                              {source},
                              {entry.status},
                              share_cell(figures.retained),
                              count_cell(figures.functions),
                              count_cell(figures.samples),
                              share_cell(figures.similarity),
                              count_cell(figures.bad_inputs)});
      };
      add("(all)", entry.figures);
      if (entry.sources.size() < 2 && entry.figures.bad_inputs == 0) continue;
      for (const auto& [source, figures] : entry.sources) add(source, figures);
    }
  }
  std::ranges::stable_sort(table.rows, std::greater(),
                           [](const std::vector<Cell>& row) { return row.front().value; });
  return table;
}

Table unread_table(const History& history) {
  Table table{"failed", "Files that could not be read", {"File and cause"}};
  for (const std::string& cause : history.unread) table.rows.push_back({{cause}});
  return table;
}

report::Verdict verdict_of(const History& history, size_t flagged_runs) {
  constexpr size_t most_named = 3;
  std::vector<const Track*> behind;
  for (const Track& track : history.tracks) {
    // A batch that failed before it had outputs shows only in its totals.
    if (track.runs_since_written > 0 && (!track.is_total || behind.empty()))
      behind.push_back(&track);
  }
  report::Verdict verdict{
      .summary = behind.empty() ? "Every output was written by its last run"
                                : fmt::format("The last run did not write {}",
                                              count_of(behind.size(), "output")),
      .detail = fmt::format("of {} in all, {} failed or stood out.",
                            count_of(history.runs.size(), "run"), with_commas(flagged_runs)),
      .is_alarming = !behind.empty()};
  if (const uint64_t days = days_since(history.runs.back().started); days > 1)
    verdict.points.push_back(fmt::format("The newest report is {} old.", count_of(days, "day")));
  for (const Track* track : behind | std::views::take(most_named)) {
    verdict.points.push_back(
        fmt::format("{} has missed {}, and was last written: {}.", title_of(*track),
                    count_of(track->runs_since_written, "run"), staleness_of(*track)));
  }
  if (!history.unread.empty())
    verdict.points.push_back(
        fmt::format("{} could not be read as reports.", count_of(history.unread.size(), "file")));
  return verdict;
}

report::Document document_of(const History& history) {
  std::set<size_t> flagged;
  for (const Finding& finding : history.findings) flagged.insert(finding.run);
  const auto stopped = static_cast<uint64_t>(
      std::ranges::count_if(history.runs, [](const Run& run) { return !run.whole().is_done(); }));
  report::Document document{
      .title = fmt::format("Trend from {} to {}", day_of(history.runs.front()),
                           day_of(history.runs.back())),
      .verdict = verdict_of(history, flagged.size()),
      .origin = fmt::format("As of {}, by profmill {}.", readable_moment(current_time()),
                            PROFMILL_VERSION),
      .headlines = {{"Runs", with_commas(history.runs.size()), "one for each report"},
                    {"Failed or refused", with_commas(stopped), "in whole or in part"},
                    {"Stand out", with_commas(flagged.size() - stopped),
                     "although they succeeded"}},
      .tables = {output_table(history), finding_table(history), unread_table(history),
                 figure_table(history)}};
  std::erase_if(document.tables, [](const Table& table) { return table.rows.empty(); });
  return document;
}

}  // namespace

std::string to_markdown(const History& history) {
  return report::markdown_of(document_of(history));
}

std::string to_html(const History& history) {
  const report::Document document = document_of(history);
  std::string charts;
  for (const Track& track : charted(history)) charts += charts_of(history, track);
  return report::html_of(document, charts, document.tables.size() - 1);
}

}  // namespace profmill::trend
