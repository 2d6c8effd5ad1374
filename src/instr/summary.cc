#include "instr/summary.h"

#include <algorithm>

#include "util/parallel.h"

namespace profmill::instr {

Summary summarize(const Profile& profile, Records which) {
  const auto batches =
      split_by_cost(std::span(profile.functions), counters_per_task, size_estimate);
  std::vector<Summary> parts(batches.size());
  CountLists counts(batches.size());
  for_each_index(batches.size(), 1, [&](size_t i) {
    Summary part;
    for (const Function& function : fetched_ahead(batches[i])) {
      for (const Record& record : function.records) {
        if (record.is_pseudo() ||
            (which != Records::all &&
             record.is_context_sensitive() != (which == Records::context_sensitive)))
          continue;
        ++part.records;
        part.counters += record.counters.size();
        part.largest_first = std::max(part.largest_first, record.counters[0]);
        for (const uint64_t counter : std::span(record.counters).subspan(1))
          part.largest_internal = std::max(part.largest_internal, counter);
        std::ranges::remove_copy(record.counters, std::back_inserter(counts[i]), 0U);
      }
    }
    parts[i] = part;
  });

  const CountRanking ranking(std::move(counts));
  Summary summary{.total = saturate(ranking.total()), .rows = cutoff_rows(ranking)};
  for (const Summary& part : parts) {
    summary.records += part.records;
    summary.counters += part.counters;
    summary.largest_first = std::max(summary.largest_first, part.largest_first);
    summary.largest_internal = std::max(summary.largest_internal, part.largest_internal);
  }
  summary.largest = std::max(summary.largest_first, summary.largest_internal);
  return summary;
}

}  // namespace profmill::instr
