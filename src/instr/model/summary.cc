#include "instr/model/summary.h"

#include <algorithm>

#include "util/parallel.h"

namespace profmill::instr {

void Tally::add(std::span<const uint64_t> counters) {
  if (counters[0] > max_counter) return;
  ++summary.records;
  summary.counters += counters.size();
  summary.largest_first = std::max(summary.largest_first, counters[0]);
  for (const uint64_t counter : counters.subspan(1))
    summary.largest_internal = std::max(summary.largest_internal, counter);
  std::ranges::remove_copy(counters, std::back_inserter(counts), 0U);
}

Summary summarize(std::vector<Tally> tallies, std::span<const uint32_t> cutoffs) {
  Summary summary;
  CountLists counts;
  for (auto& [subtotal, its_counts] : tallies) {
    summary.records += subtotal.records;
    summary.counters += subtotal.counters;
    summary.largest_first = std::max(summary.largest_first, subtotal.largest_first);
    summary.largest_internal = std::max(summary.largest_internal, subtotal.largest_internal);
    counts.push_back(std::move(its_counts));
  }
  summary.largest = std::max(summary.largest_first, summary.largest_internal);
  const CountRanking ranking(std::move(counts));
  summary.total = saturate(ranking.total());
  summary.rows = cutoff_rows(ranking, cutoffs);
  return summary;
}

Summary summarize(const Profile& profile, Records which) {
  const auto batches =
      split_by_cost(std::span(profile.functions), counters_per_task, size_estimate);
  std::vector<Tally> tallies(batches.size());
  for_each_index(batches.size(), 1, [&](size_t i) {
    Tally tally;
    for (const Function& function : fetched_ahead(batches[i])) {
      for (const Record& record : function.records) {
        if (which == Records::all ||
            record.is_context_sensitive() == (which == Records::context_sensitive))
          tally.add(record.counters);
      }
    }
    tallies[i] = std::move(tally);
  });
  return summarize(std::move(tallies));
}

}  // namespace profmill::instr
