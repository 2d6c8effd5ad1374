// The history for programs and spreadsheets.

#include <cmath>

#include <fmt/format.h>

#include "text/escape.h"
#include "text/json_values.h"
#include "trend/history.h"
#include "util/strings.h"

namespace profmill::trend {
namespace {

Json count_json(double count) {
  return count >= 0 && count < static_cast<double>(max_count) ? Json(static_cast<uint64_t>(count))
                                                              : Json(count);
}

Json json_of(const Figures& figures) {
  return {{"retained", figures.retained},
          {"functions", count_json(figures.functions)},
          {"samples", count_json(figures.samples)},
          {"similarity", figures.similarity},
          {"bad_inputs", count_json(figures.bad_inputs)}};
}

Json json_of(const History& history, const Track& track) {
  Json json = {
      {"output", track.output},
      {"is_total", track.is_total},
      {"last_written", track.last_written ? Json(moment_text(*track.last_written)) : Json()},
      {"days_stale", track.last_written ? Json(days_since(*track.last_written)) : Json()},
      {"runs_since_written", track.runs_since_written},
      {"newest_input", track.newest_input ? Json(day_text(*track.newest_input)) : Json()}};
  json["runs"] = array_of(track.runs, [&](size_t run) {
    const Entry& entry = history.entry_of(track, run);
    Json point = {{"started", moment_text(history.runs[run].started)}, {"status", entry.status}};
    point.update(json_of(entry.figures));
    point["sources"] = Json::object();
    for (const auto& [source, figures] : entry.sources) point["sources"][source] = json_of(figures);
    return point;
  });
  return json;
}

std::string cell_of(double figure, int decimals) {
  return std::isnan(figure) ? "" : fmt::format("{:.{}f}", figure, decimals);
}

std::string cells_of(const Figures& figures) {
  return fmt::format("{},{},{},{},{}", cell_of(figures.retained, 6), cell_of(figures.functions, 0),
                     cell_of(figures.samples, 0), cell_of(figures.similarity, 6),
                     cell_of(figures.bad_inputs, 0));
}

}  // namespace

std::string to_json(const History& history) {
  Json runs = array_of(history.runs, [](const Run& run) {
    return Json{{"started", moment_text(run.started)},
                {"report", as_utf8(run.report)},
                {"version", run.version.empty() ? Json() : Json(run.version)},
                {"status", run.whole().status},
                {"findings", Json::array()}};
  });
  for (const Finding& finding : history.findings)
    runs[finding.run]["findings"].push_back(
        {{"output", finding.output}, {"kind", finding.kind}, {"text", finding.text}});
  const Json json = {
      {"trend_schema", 1},
      {"as_of", moment_text(current_time())},
      {"runs", std::move(runs)},
      {"outputs",
       array_of(history.tracks, [&](const Track& track) { return json_of(history, track); })},
      {"unread", array_of(history.unread, as_utf8)}};
  return json.dump(2) + "\n";
}

std::string to_csv(const History& history) {
  std::string text =
      "record,started,output,source,status,retained,functions,samples,similarity,bad_inputs,days_"
      "stale,detail\n";
  const auto line = [&](std::string_view record, std::optional<Moment> started,
                        std::string_view output, std::string_view source, std::string_view status,
                        const Figures& figures, std::string_view days_stale,
                        std::string_view detail) {
    text += fmt::format("{},{},{},{},{},{},{},{}\n", record, started ? moment_text(*started) : "",
                        csv_text(output), csv_text(source), csv_text(status), cells_of(figures),
                        days_stale, csv_text(detail));
  };
  for (const Run& run : history.runs) {
    for (const auto& [output, entry] : run.outputs) {
      line(run.is_batch && output == run.job ? "total" : "output", run.started, output, "",
           entry.status, entry.figures, "", entry.error);
      for (const auto& [source, figures] : entry.sources)
        line("source", run.started, output, source, entry.status, figures, "", "");
    }
  }
  const Figures none{.bad_inputs = no_figure};
  for (const Finding& finding : history.findings)
    line("finding", history.runs[finding.run].started, finding.output, "", finding.kind, none, "",
         finding.text);
  for (const Track& track : history.tracks) {
    line("last-written", track.last_written, track.output, "", "", none,
         track.last_written ? std::to_string(days_since(*track.last_written)) : "", "");
  }
  for (const std::string& cause : history.unread)
    line("unread", std::nullopt, "", "", "", none, "", cause);
  return text;
}

}  // namespace profmill::trend
