#include "profile/count_ranking.h"

#include <algorithm>
#include <functional>
#include <random>

#include <gtest/gtest.h>

namespace profmill {
namespace {

TEST(CountRanking, AgreesWithAFullSort) {
  for (uint64_t seed = 0; seed < 50; ++seed) {
    std::mt19937_64 random(seed);
    CountLists lists(1 + seed % 4);
    std::vector<uint64_t> all(seed * seed);
    for (uint64_t& count : all) {
      count = random() >> (seed + random() % (64 - seed));
      lists[random() % lists.size()].push_back(count);
    }
    std::ranges::sort(all, std::greater());

    const CountRanking ranking(lists);
    Uint128 sum = 0;
    size_t taken = 0;
    for (const CutoffRow& row : cutoff_rows(ranking)) {
      const Uint128 goal = ranking.total() * row.cutoff / 1'000'000;
      while (sum < goal || (taken > 0 && taken < all.size() && all[taken] == all[taken - 1]))
        sum += all[taken++];
      EXPECT_EQ(row.counts, taken) << "seed " << seed;
      EXPECT_EQ(row.minimum, taken == 0 ? 0 : all[taken - 1]) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace profmill
