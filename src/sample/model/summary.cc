#include "sample/model/summary.h"

#include <algorithm>

#include "sample/model/function_set.h"
#include "util/parallel.h"

namespace profmill::sample {
namespace {

struct LineCounts {
  std::vector<uint64_t> non_zero;
  uint64_t lines = 0;
  uint64_t largest = 0;

  void add(const Function& function) {
    const Tree& tree = function.tree;
    const bool has_attributes = std::ranges::any_of(
        tree, [](const Entry& entry) { return entry.kind() == EntryKind::attributes; });
    // Lines and inlinees alternate at random, so each count is stored and only some are kept.
    size_t kept = non_zero.size();
    non_zero.resize(kept + tree.size());
    uint64_t own_lines = 0;
    uint64_t own_largest = largest;
    for (size_t i = 1; i < tree.size(); ++i) {
      const Entry& entry = tree[i];
      const auto is_line = static_cast<uint64_t>(entry.kind() == EntryKind::line);
      const uint64_t count = is_line * entry.count;
      own_lines += is_line;
      own_largest = std::max(own_largest, count);
      non_zero[kept] = count;
      kept += static_cast<size_t>(count != 0);
      if (has_attributes && entry.kind() == EntryKind::function &&
          (metadata(entry, EntryKind::attributes) & duplicated_in_base) != 0) {
        i += entry.descendants();
      }
    }
    non_zero.resize(kept);
    lines += own_lines;
    largest = own_largest;
  }
};

CountRanking rank_line_counts(const Profile& profile, Summary& summary) {
  const std::vector<std::span<const Function>> batches = batches_of(profile.functions);
  std::vector<LineCounts> subtotals(batches.size());
  for_each_index(batches.size(), 1, [&](size_t i) {
    for (const Function& function : fetched_ahead(batches[i])) subtotals[i].add(function);
  });
  CountLists lists;
  for (LineCounts& subtotal : subtotals) {
    summary.lines += subtotal.lines;
    summary.largest_count = std::max(summary.largest_count, subtotal.largest);
    lists.push_back(std::move(subtotal.non_zero));
  }
  return CountRanking(std::move(lists));
}

}  // namespace

Profile without_contexts(Profile profile) {
  sort_hottest_first(profile);
  for (Function& function : profile.functions) function.callers.clear();
  add_up_repeats(profile, MergeRule::inputs);
  profile.properties.contexts = false;
  return profile;
}

WorkingSet working_set_of(const Profile& profile) {
  constexpr uint64_t lines_per_block = 10;
  Summary summary;
  const CountRanking ranking = rank_line_counts(profile, summary);
  WorkingSet set{.lines = summary.lines, .total = saturate(ranking.total())};
  const std::optional<WorkingSet>& stored = profile.gcov.working_set;
  if (stored && stored->lines == set.lines && stored->total == set.total) return *stored;

  const Uint128 step = ranking.total() / (WorkingSet::size + 1);
  std::array<Uint128, WorkingSet::size> goals{};
  for (size_t i = 0; i < goals.size(); ++i) goals[i] = step * (i + 1) + 1;
  const std::vector<CountRanking::Group> groups = ranking.groups_reaching(goals);
  for (size_t i = 0; i < goals.size() && groups[i].count != 0; ++i) {
    const uint64_t lines =
        groups[i].larger_counts + saturate((goals[i] - 1 - groups[i].larger_sum) / groups[i].count);
    set.rows[i] = {static_cast<uint32_t>(lines / lines_per_block), groups[i].count};
  }
  return set;
}

Summary summarize(const Profile& profile) {
  if (profile.properties.contexts) return summarize(without_contexts(profile));
  Summary summary{.functions = profile.functions.size()};
  for (const Function& function : profile.functions) {
    summary.largest_head = std::max(summary.largest_head, function.head);
  }
  const CountRanking ranking = rank_line_counts(profile, summary);
  summary.total = saturate(ranking.total());
  summary.rows = cutoff_rows(ranking);
  return summary;
}

}  // namespace profmill::sample
