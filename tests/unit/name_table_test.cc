#include "names/name_table.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <string>
#include <thread>

#include <gtest/gtest.h>

namespace profmill {
namespace {

TEST(NameTable, NamesThatDifferInAnyOneByteStayApart) {
  std::vector<std::string> spellings = {""};
  for (const size_t length : {1U, 7U, 8U, 9U, 100U, 300U}) {
    for (size_t place = 0; place < length; ++place)
      spellings.emplace_back(length, 'a')[place] = 'b';
  }
  const std::vector<std::string_view> texts(spellings.begin(), spellings.end());
  NameTable names;
  std::vector<NameId> ids(texts.size());
  for (int round = 0; round < 3; ++round) {
    names.intern_all(texts, ids);
    for (size_t i = 0; i < texts.size(); ++i) {
      EXPECT_EQ(names.text(ids[i]), texts[i]);
      EXPECT_EQ(names.intern(texts[i]), ids[i]);
    }
  }
}

TEST(NameTable, ThreadsThatRaceForTheSameNamesGetTheSameIds) {
  constexpr size_t count = 30'000;
  std::vector<std::string> spellings;
  spellings.reserve(count);
  for (size_t i = 0; i < count; ++i)
    spellings.push_back(std::string(i % 90, 'x') + std::to_string(i));
  NameTable names;
  std::vector<std::vector<NameId>> ids(16, std::vector<NameId>(count));
  const auto intern_all = [&](size_t thread) {
    // In pairs that keep the same order, so that both go for each new name at once.
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, std::mt19937_64(thread / 2));
    for (const size_t i : order) {
      const std::string_view text = spellings[i];
      if (thread % 4 == 0) ids[thread][i] = names.intern(text);
      if (thread % 4 != 0) names.intern_all({&text, 1}, {&ids[thread][i], 1});
    }
  };
  {
    std::vector<std::jthread> threads;
    threads.reserve(ids.size());
    for (size_t thread = 0; thread < ids.size(); ++thread) threads.emplace_back(intern_all, thread);
  }
  for (const std::vector<NameId>& of_thread : ids) EXPECT_TRUE(of_thread == ids.front());
  for (size_t i = 0; i < count; ++i) ASSERT_EQ(names.text(ids.front()[i]), spellings[i]);
}

}  // namespace
}  // namespace profmill
