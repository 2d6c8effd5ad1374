#include "support/fixtures/gcov_writer.h"

namespace profmill::test {
namespace {

TEST_F(GcovWriter, VersionThreeRemovesOnlyKnownSuffixes) {
  write("in",
        "f.part.0.isra.1:1:0\n 1: 1 g.cold:3 h.llvm.12:2 i.resolver.7:1\nf.__uniq.9:2:0\n 1: 2\n");
  EXPECT_EQ(output_of("profmill merge in --for-gcc 16 | profmill merge - --text"),
            "f:3:0\n 1: 3 g:3 h:2 i.resolver.7:1\n");
}

TEST_F(GcovWriter, SuffixesAreCutForGcc) {
  EXPECT_THAT(lines_written("f.llvm.1:3:0\n 1: 3\nf.__uniq.2:4:0\n 1: 4\n", "2"),
              ::testing::ElementsAre(std::pair(0x10000, 7)));
}

TEST_F(GcovWriter, TheLargestCountOfALineComesLast) {
  const std::string text = "f:15:0\n 1: 9\n 1.2: 5\n 2: 1\n";
  using std::pair;
  using ::testing::ElementsAre;
  EXPECT_THAT(lines_written(text, "1"),
              ElementsAre(pair(0x10002, 5), pair(0x10000, 9), pair(0x20000, 1)));
  EXPECT_THAT(lines_written(text, "legacy"),
              ElementsAre(pair(0x10000, 9), pair(0x10002, 5), pair(0x20000, 1)));
}

TEST_F(GcovWriter, LocationsAreFittedAndTheLossReported) {
  EXPECT_THAT(lines_written("f:15:0\n 1.1: 1\n 1.257: 2\n 1.201326593: 4\n 65536.1: 8\n", "2"),
              ::testing::ElementsAre(std::pair(0x10001, 7)));
  EXPECT_THAT(warnings, HasSubstr("low 8 bits"));
  EXPECT_THAT(warnings, HasSubstr("dropped 1 record"));
  EXPECT_THAT(lines_written("f:1:0\n 1.65535: 1\n", "2"),
              ::testing::ElementsAre(std::pair(0x1ffff, 1)));
}

TEST_F(GcovWriter, LargeCountsAreScaledDownButStayAboveZero) {
  constexpr uint64_t limit = uint64_t{1} << 36;
  const auto profile = [](uint64_t count) {
    return fmt::format("f:{}:0\n 1: {}\n 2: 1\n 3: 0\n", count + 1, count);
  };
  EXPECT_EQ(lines_written(profile(limit), "2")[0].second, limit);
  EXPECT_THAT(lines_written(profile(8 * limit), "2"),
              ::testing::ElementsAre(std::pair(0x10000, limit), std::pair(0x20000, 1),
                                     std::pair(0x30000, 0)));
  EXPECT_THAT(warnings, HasSubstr("factor of 8"));
  EXPECT_EQ(lines_written(profile(8 * limit), "legacy")[0].second, 8 * limit);
}

TEST_F(GcovWriter, TheWorkingSetMatchesAPlainWalk) {
  std::mt19937_64 random(7);
  std::vector<uint64_t> counts(3000);
  std::string text = "f:1:1\n";
  for (size_t line = 0; line < counts.size(); ++line) {
    counts[line] = (random() % 40) << (random() % 8);
    text += fmt::format(" {}: {}\n", line, counts[line]);
  }
  write("in", text);
  const std::string file = output_of("profmill merge in --gcov");

  std::ranges::sort(counts, std::greater());
  const uint64_t step = std::accumulate(counts.begin(), counts.end(), uint64_t{0}) / 129;
  uint64_t sum = 0;
  size_t line = 0;
  for (size_t row = 0; row < 128; ++row) {
    while (sum + counts[line] <= step * (row + 1)) sum += counts[line++];
    const size_t offset = file.size() - 12 * (128 - row);
    EXPECT_EQ(number_at<uint32_t>(file, offset), line / 10) << row;
    EXPECT_EQ(number_at<uint64_t>(file, offset + 4), counts[line]) << row;
  }
}

TEST_F(GcovWriter, WhatGccCannotUseIsRefusedOrReported) {
  write("probes", "f:1:1\n !CFGChecksum: 3\n");
  fails(1, "profmill merge probes --gcov", {"pseudo-probes"});
  write("hashes", "123:1:1\n");
  fails(1, "profmill merge hashes --gcov", {"MD5"});
  EXPECT_THAT(lines_written("[a:1 @ f]:2:0\n 1: 2\n 1: vtables T:1\n[f]:3:0\n 1: 3\n", "2"),
              ::testing::ElementsAre(std::pair(0x10000, 5)));
  EXPECT_THAT(warnings, HasSubstr("contexts"));
  EXPECT_THAT(warnings, HasSubstr("vtable"));
}

}  // namespace
}  // namespace profmill::test
