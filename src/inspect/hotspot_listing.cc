#include "inspect/hotspot_listing.h"

#include <algorithm>
#include <iterator>
#include <unordered_map>

#include "perf/hotspots.h"
#include "text/escape.h"
#include "text/json_values.h"
#include "text/table.h"
#include "util/fail.h"
#include "util/parallel.h"
#include "util/pattern.h"
#include "util/strings.h"

namespace profmill {
namespace {

using perf::Hotspots;
using perf::Place;
using Level = HotspotOptions::Level;
using Rows = std::vector<perf::Row>;

void keep_methods(Hotspots& hotspots, const std::string& expression) {
  const Pattern pattern(expression);
  std::unordered_map<NameId, bool> matches;
  for (const perf::Row& row : totals_by(hotspots, &Place::method)) {
    // Signatures are full of brackets, so a name that was pasted whole counts too.
    const std::string_view name = hotspots.text(row.place.method);
    matches[row.place.method] = name == expression || pattern.matches(name);
  }
  std::erase_if(hotspots.rows, [&](const perf::Row& row) { return !matches.at(row.place.method); });
  if (hotspots.rows.empty())
    fail("--method {} matches none of the {}", quote(expression),
         count_of(matches.size(), "sampled method"));
}

void sort_by_count(Rows& rows) {
  std::ranges::stable_sort(rows, std::greater(),
                           [](const perf::Row& row) { return row.total.count; });
}

/// Instructions stay in the order of the code; methods and events are hottest first.
Rows rows_at(const Hotspots& hotspots, Level level) {
  if (level == Level::instruction) return hotspots.rows;
  if (level == Level::event) return totals_by(hotspots, &Place::event);
  perf::RowSums sums;
  for (perf::Row row : hotspots.rows) {
    row.place.offset = 0;
    sums.add(row);
  }
  Rows rows;
  sums.append_to(rows);
  sort_rows(rows, *hotspots.names);
  sort_by_count(rows);
  return rows;
}

void write_csv(const Hotspots& hotspots, const Rows& rows, Level level, io::Sink& out) {
  // simpleperf's name for the whole linkage table is fixed, and can compute nothing.
  const auto cell = [&](NameId name) {
    return (hotspots.text(name) == "@plt" ? "@plt" : csv_text(hotspots.text(name))) + ",";
  };
  out.write(fmt::format("{}{}event,count\n", level == Level::event ? "" : "dso,method,",
                        level == Level::instruction ? "offset," : ""));
  const auto batches =
      split_by_cost(std::span(rows), 1024, [](const perf::Row&) { return size_t{1}; });
  io::write_in_order(
      batches.size(),
      [&](size_t i, Buffer& text) {
        for (const auto& [place, total] : batches[i]) {
          if (level != Level::event) text.append(cell(place.dso) + cell(place.method));
          if (level == Level::instruction) text.append(fmt::format("{},", place.offset));
          text.append(fmt::format("{}{}\n", cell(place.event), total.count));
        }
      },
      out);
}

void write_json(const Hotspots& hotspots, const Rows& rows, const Rows& events, Level level,
                io::Sink& out) {
  const auto json_at = [&](const perf::Row& row, Level of_row) {
    Json json;
    if (of_row != Level::event)
      json = {{"dso", as_utf8(hotspots.text(row.place.dso))},
              {"method", as_utf8(hotspots.text(row.place.method))}};
    if (of_row == Level::instruction) json["offset"] = row.place.offset;
    json["event"] = as_utf8(hotspots.text(row.place.event));
    json["count"] = row.total.count;
    return json;
  };
  const Json head = {{"schema", 1},
                     {"architecture", as_utf8(hotspots.architecture)},
                     {"events", array_of(events, [&](const perf::Row& row) {
                        return json_at(row, Level::event);
                      })}};
  write_with_array(
      head, "rows", rows.size(), [&](size_t i) { return json_at(rows[i], level); }, out);
}

/// The `top` hottest of one event's rows, and one more for all the others.
std::string event_table(const Hotspots& hotspots, const Rows& rows, const perf::Row& event,
                        Level level, size_t top) {
  Rows own;
  std::ranges::copy_if(rows, std::back_inserter(own),
                       [&](const perf::Row& row) { return row.place.event == event.place.event; });
  if (own.empty()) return "";
  if (level == Level::method || own.size() > top) sort_by_count(own);
  const size_t width = std::max<size_t>(with_commas(event.total.count).size(), 5);
  const auto line = [&](uint64_t count, std::string_view what) {
    return fmt::format("{:>8}  {:>{}}  {}\n", percent(fraction(count, event.total.count)),
                       with_commas(count), width, printable(what));
  };
  std::string text =
      fmt::format("{}\n{:>8}  {:>{}}  {}\n", printable(hotspots.text(event.place.event)), "share",
                  "count", width, level == Level::method ? "method" : "instruction");
  uint64_t others = 0;
  uint64_t all = 0;
  for (size_t i = 0; const auto& [place, total] : own) {
    all = saturating_add(all, total.count);
    if (i++ >= top) {
      others = saturating_add(others, total.count);
      continue;
    }
    const std::string_view dso = hotspots.text(place.dso);
    text += line(total.count,
                 fmt::format("{}{}  ({})", hotspots.text(place.method),
                             level == Level::method ? "" : fmt::format(" +{:#x}", place.offset),
                             dso.substr(dso.rfind('/') + 1)));
  }
  if (own.size() > top)
    text += line(others, fmt::format("({} more)", with_commas(own.size() - top)));
  return text + line(all, "total");
}

void write_table(const Hotspots& hotspots, const Rows& rows, const Rows& events, Level level,
                 size_t top, io::Sink& out) {
  if (rows.empty()) return out.write("There are no samples.\n");
  if (level == Level::event) {
    std::vector<TextRow> lines = {{"event", "count"}};
    for (const auto& [place, total] : rows)
      lines.push_back({printable(hotspots.text(place.event)), with_commas(total.count)});
    return out.write(align(lines));
  }
  std::string text;
  for (const perf::Row& event : events) {
    const std::string table = event_table(hotspots, rows, event, level, top);
    text.append(text.empty() || table.empty() ? "" : "\n").append(table);
  }
  out.write(text);
}

}  // namespace

void show_hotspots(Hotspots hotspots, const HotspotOptions& options, io::Sink& out) {
  const Rows events = totals_by(hotspots, &Place::event);
  if (options.method_pattern) keep_methods(hotspots, *options.method_pattern);
  const Level level =
      options.level.value_or(options.method_pattern ? Level::instruction : Level::method);
  const Rows rows = rows_at(hotspots, level);
  switch (options.form) {
    case HotspotOptions::Form::table:
      return write_table(hotspots, rows, events, level,
                         options.top.value_or(options.method_pattern ? 200 : 20), out);
    case HotspotOptions::Form::csv:
      return write_csv(hotspots, rows, level, out);
    case HotspotOptions::Form::json:
      return write_json(hotspots, rows, events, level, out);
  }
}

}  // namespace profmill
