#include "profile/count_ranking.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <map>

#include <tbb/enumerable_thread_specific.h>

#include "util/parallel.h"

namespace profmill {
namespace {

constexpr unsigned fraction_bits = 4;
constexpr size_t bucket_count = size_t{64} << fraction_bits;

/// The count's length in bits and its leading bits, as in a float: it never falls as counts rise.
size_t bucket_of(uint64_t count) {
  const auto shift = static_cast<unsigned>(std::bit_width(count >> (fraction_bits + 1)));
  return (size_t{shift} << fraction_bits) + (count >> shift);
}

/// Goes on from `group`, which stands for all that is larger than the `falling` counts.
CountRanking::Group walk(CountRanking::Group group, std::span<const uint64_t> falling,
                         Uint128 goal) {
  while (true) {
    group.count = falling.front();
    group.size = static_cast<uint64_t>(
        std::ranges::find_if(falling, [&](uint64_t count) { return count != group.count; }) -
        falling.begin());
    const Uint128 sum = group.larger_sum + Uint128{group.count} * group.size;
    if (sum >= goal) return group;
    group.larger_sum = sum;
    group.larger_counts += group.size;
    falling = falling.subspan(group.size);
  }
}

}  // namespace

CountRanking::CountRanking(CountLists counts) : counts_(std::move(counts)), buckets_(bucket_count) {
  tbb::enumerable_thread_specific<std::vector<Bucket>> partial(bucket_count);
  for_each_index(counts_.size(), 1, [&](size_t list) {
    std::vector<Bucket>& buckets = partial.local();
    for (const uint64_t count : counts_[list]) {
      Bucket& bucket = buckets[bucket_of(count)];
      ++bucket.counts;
      bucket.sum += count;
    }
  });
  for (const std::vector<Bucket>& buckets : partial) {
    for (size_t i = 0; i < bucket_count; ++i) {
      buckets_[i].counts += buckets[i].counts;
      buckets_[i].sum += buckets[i].sum;
      total_ += buckets[i].sum;
    }
  }
}

std::vector<CountRanking::Group> CountRanking::groups_reaching(
    std::span<const Uint128> goals) const {
  std::vector<Group> groups(goals.size());
  std::map<size_t, std::vector<size_t>> goals_by_bucket;
  std::array<bool, bucket_count> needed{};
  for (size_t i = 0; i < goals.size(); ++i) {
    if (goals[i] == 0 || goals[i] > total_) continue;
    size_t bucket = bucket_count - 1;
    for (; groups[i].larger_sum + buckets_[bucket].sum < goals[i]; --bucket) {
      groups[i].larger_sum += buckets_[bucket].sum;
      groups[i].larger_counts += buckets_[bucket].counts;
    }
    goals_by_bucket[bucket].push_back(i);
    needed[bucket] = true;
  }

  tbb::enumerable_thread_specific<CountLists> members(bucket_count);
  for_each_index(counts_.size(), 1, [&](size_t list) {
    CountLists& by_bucket = members.local();
    for (const uint64_t count : counts_[list]) {
      if (const size_t bucket = bucket_of(count); needed[bucket])
        by_bucket[bucket].push_back(count);
    }
  });

  const std::vector<std::pair<size_t, std::vector<size_t>>> work(goals_by_bucket.begin(),
                                                                 goals_by_bucket.end());
  for_each_index(work.size(), counts_.size() > 1 ? 1 : work.size(), [&](size_t item) {
    const auto& [bucket, its_goals] = work[item];
    std::vector<uint64_t> falling;
    for (const CountLists& by_bucket : members) {
      falling.insert(falling.end(), by_bucket[bucket].begin(), by_bucket[bucket].end());
    }
    std::ranges::sort(falling, std::greater());
    for (const size_t i : its_goals) groups[i] = walk(groups[i], falling, goals[i]);
  });
  return groups;
}

std::vector<CutoffRow> cutoff_rows(const CountRanking& ranking, std::span<const uint32_t> cutoffs) {
  std::vector<Uint128> goals(cutoffs.size());
  for (size_t i = 0; i < cutoffs.size(); ++i) goals[i] = ranking.total() * cutoffs[i] / 1'000'000;
  std::vector<CutoffRow> rows;
  for (const CountRanking::Group& group : ranking.groups_reaching(goals)) {
    rows.push_back({cutoffs[rows.size()], group.count, group.larger_counts + group.size});
  }
  return rows;
}

uint64_t threshold_at(const std::vector<CutoffRow>& rows, uint32_t cutoff) {
  return std::ranges::lower_bound(rows, cutoff, {}, &CutoffRow::cutoff)->minimum;
}

}  // namespace profmill
