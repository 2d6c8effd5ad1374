#include "instr/model/summary.h"

#include <algorithm>

#include "util/parallel.h"

namespace profmill::instr {

Summary summarize(const Profile& profile, Records which) {
  const auto batches =
      split_by_cost(std::span(profile.functions), counters_per_task, size_estimate);
  std::vector<Summary> subtotals(batches.size());
  CountLists counts(batches.size());
  for_each_index(batches.size(), 1, [&](size_t i) {
    Summary subtotal;
    for (const Function& function : fetched_ahead(batches[i])) {
      for (const Record& record : function.records) {
        if (record.is_pseudo() ||
            (which != Records::all &&
             record.is_context_sensitive() != (which == Records::context_sensitive)))
          continue;
        ++subtotal.records;
        subtotal.counters += record.counters.size();
        subtotal.largest_first = std::max(subtotal.largest_first, record.counters[0]);
        for (const uint64_t counter : std::span(record.counters).subspan(1))
          subtotal.largest_internal = std::max(subtotal.largest_internal, counter);
        std::ranges::remove_copy(record.counters, std::back_inserter(counts[i]), 0U);
      }
    }
    subtotals[i] = subtotal;
  });

  const CountRanking ranking(std::move(counts));
  Summary summary{.total = saturate(ranking.total()), .rows = cutoff_rows(ranking)};
  for (const Summary& subtotal : subtotals) {
    summary.records += subtotal.records;
    summary.counters += subtotal.counters;
    summary.largest_first = std::max(summary.largest_first, subtotal.largest_first);
    summary.largest_internal = std::max(summary.largest_internal, subtotal.largest_internal);
  }
  summary.largest = std::max(summary.largest_first, summary.largest_internal);
  return summary;
}

}  // namespace profmill::instr
