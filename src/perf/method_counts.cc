#include <algorithm>
#include <array>

#include <fmt/ranges.h>

#include "perf/cfg_annotator.h"
#include "util/counts.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::perf {

void add_counts(Counts& sum, const Counts& counts) {
  for (size_t i = 0; i < counts.size(); ++i) sum[i] = saturating_add(sum[i], counts[i]);
}

MethodCounts::MethodCounts(const Hotspots& hotspots, const std::string& primary_event) {
  constexpr std::array<std::string_view, 11> usual_order = {"cpu-cycles",
                                                            "stalled-cycles-frontend",
                                                            "stalled-cycles-backend",
                                                            "instructions",
                                                            "branch-instructions",
                                                            "branch-misses",
                                                            "cache-references",
                                                            "cache-misses",
                                                            "task-clock",
                                                            "context-switches",
                                                            "page-faults"};
  std::vector<Row> by_event = totals_by(hotspots, &Place::event);
  std::ranges::sort(by_event, {}, [&](const Row& row) {
    return std::pair(std::ranges::find(usual_order, hotspots.text(row.place.event)),
                     row.total.first);
  });
  std::unordered_map<NameId, size_t> columns;
  for (const Row& row : by_event) {
    columns[row.place.event] = events.size();
    events.push_back(hotspots.text(row.place.event));
    total.push_back(row.total.count);
  }
  primary = static_cast<size_t>(std::ranges::find(events, primary_event) - events.begin());
  if (primary == events.size()) {
    fail("the primary event {} has no samples; choose one of {} with --primary-event",
         quote(primary_event), fmt::join(events, ", "));
  }

  for (const auto& [place, sum] : hotspots.rows) {
    const size_t column = columns.at(place.event);
    Method& method = methods[hotspots.text(place.method)];
    method.has_event.resize(events.size());
    method.has_event[column] = true;
    for (Counts* counts : {&method.total, &method.by_offset[place.offset]}) {
      counts->resize(events.size());
      (*counts)[column] = saturating_add((*counts)[column], sum.count);
    }
  }
}

}  // namespace profmill::perf
