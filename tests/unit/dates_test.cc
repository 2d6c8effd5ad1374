#include "util/dates.h"

#include <cmath>

#include <gtest/gtest.h>

#include "ledger/scale.h"

namespace profmill {
namespace {

std::string date_of(std::string_view path) {
  const std::optional<DateInPath> date = date_in(path);
  return date ? day_text(date->day) : "none";
}

TEST(Dates, TheLastRealDayInAPathCounts) {
  for (const char* path : {"2024-02-29", "a/2023-01-01/b_20240229.afdo", "2024-02-29/2023-02-29",
                           "20240229T0130/build-12345678", "x20240229013000", "2024-02-29b.afdo"})
    EXPECT_EQ(date_of(path), "2024-02-29") << path;
  for (const char* path :
       {"", "day-001", "120240229", "2024-02-291", "2024-2-29", "10120304", "2024-02-"})
    EXPECT_EQ(date_of(path), "none") << path;
}

uint64_t scaled(uint64_t count, const Factor& factor) {
  bool saturated = false;
  return factor.scale()(count, saturated);
}

TEST(Factor, IsExactForWholeHalfLivesAndCloseBetween) {
  constexpr uint64_t count = uint64_t{3} << 50;
  for (uint64_t age = 0; age < 200; ++age) {
    const uint64_t result = scaled(count, Factor().decayed(age, 7));
    EXPECT_NEAR(static_cast<double>(result) / std::exp2(-static_cast<double>(age) / 7), count,
                count * 1e-7);
    EXPECT_TRUE(age % 7 != 0 || result == count >> age / 7) << age;
  }
}

TEST(Factor, RoundsOnceAndNeverToZero) {
  EXPECT_EQ(scaled(300, Factor().times(1, 3)), 100);
  EXPECT_EQ(scaled(9, Factor().times(1, 3).decayed(1, 1)), 2);
  EXPECT_EQ(scaled(1, Factor().times(1000).decayed(3, 1)), 125);
  EXPECT_EQ(scaled(max_count, Factor().decayed(80'000, 1)), 1);
  EXPECT_EQ(scaled(0, Factor().decayed(80'000, 1)), 0);
  EXPECT_EQ(scaled(2, Factor().times(max_count).times(max_count)), max_count);
}

}  // namespace
}  // namespace profmill
