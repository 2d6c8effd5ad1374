#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>
#include <random>

#include "support/program_test.h"
#include "support/random_profile.h"

namespace profmill::test {
namespace {

class GcovWriter : public ProgramTest {
 protected:
  /// Converts `text`, and returns the function section's lines of the only function, in file order.
  std::vector<std::pair<uint32_t, uint64_t>> lines_written(const std::string& text,
                                                           const std::string& version) {
    write("in", text);
    warnings = succeeds("profmill merge in -o out --gcov-version " + version).err;
    const std::string file = read("out");
    size_t at = file.find(std::string("\0\0\0\xac", 4)) + 24;
    std::vector<std::pair<uint32_t, uint64_t>> lines(number_at<uint32_t>(file, at));
    at += 8;
    for (auto& [location, count] : lines) {
      location = number_at<uint32_t>(file, at);
      count = number_at<uint64_t>(file, at + 8);
      at += 16;
    }
    return lines;
  }

  /// What llvm-profdata reads from the legacy version.
  std::string through_legacy(const std::string& text) {
    write("in", text);
    warnings = succeeds("profmill merge in -o out --gcov-version legacy").err;
    return output_of("$LLVM merge --sample --text out -o -");
  }

  template <class Number>
  static Number number_at(const std::string& bytes, size_t offset) {
    Number number = 0;
    std::memcpy(&number, &bytes.at(offset + sizeof number - 1) + 1 - sizeof number, sizeof number);
    return number;
  }

  /// The dump of `compiler` for a program whose branches the profile makes 80% and 30% likely.
  std::string gcc_dump(const std::string& compiler, const std::string& options,
                       const std::string& profile) const {
    write("p.c",
          "volatile int v;\n"
          "__attribute__((noinline)) void yes(void) { v = 1; }\n"
          "__attribute__((noinline)) void no(void) { v = 2; }\n"
          "static inline __attribute__((always_inline)) void inner(int x) {\n"
          "  if (x & 4)\n    yes();\n  else\n    no();\n}\n"
          "void direct(int x) {\n"
          "  if (x > 3)\n    yes();\n  else\n    no();\n  v = 0;\n}\n"
          "void wrapper(int x) {\n"
          "  v = 3;\n  inner(x);\n  v = 4;\n}\n");
    write("in", profile);
    return output_of(
        fmt::format("profmill merge in -o p.afdo --gcov {}; {} -O2 -g -S p.c -fauto-profile=p.afdo"
                    " -fdump-ipa-afdo-details-blocks=dump; cat dump",
                    options, compiler));
  }

  const std::string branch_profile =
      "direct:15000:5000\n 1: 5000\n 2: 4000 yes:4000\n 4: 1000 no:1000\n 5: 5000\n"
      "wrapper:28000:7000\n 1: 7000\n 3: 7000\n 2: inner:14000\n  1: 7000\n  2: 2100 yes:2100\n  "
      "4: 4900 no:4900\n";
  std::string warnings;
};

TEST_F(GcovWriter, RealGccAppliesTheCounts) {
  REQUIRE("gcc-11", "gcc-12");
  for (const auto& [compiler, options] :
       {std::pair("gcc-11", "--gcov-version 1"), {"gcc-11", "--for-gcc 11.3"}, {"gcc-12", ""}}) {
    const std::string dump = gcc_dump(compiler, options, branch_profile);
    for (const char* sign :
         {"count 4000 (auto FDO", "count 2100 (auto FDO", "[80.00%]", "[30.00%]"}) {
      EXPECT_THAT(dump, HasSubstr(sign)) << compiler;
    }
    EXPECT_THAT(gcc_dump(compiler, options, "other:1:1\n 1: 1\n"), Not(HasSubstr("[80.00%]")));
  }
}

TEST_F(GcovWriter, RealGccCopesWithHugeCountsAndSuffixes) {
  REQUIRE("gcc-12");
  const std::string profile =
      replaced(branch_profile, "direct:", "direct.part.0:") + "x:1:1\n 1: 1 direct.z:1\n";
  const std::string dump = gcc_dump("gcc-12", "--weighted-input=100000000000,in", profile);
  EXPECT_THAT(dump, ::testing::ContainsRegex(R"(\[(80\.00|79\.99)%\])"));
}

TEST_F(GcovWriter, NamingAnOldGccMakesItFindInlinedCalls) {
  REQUIRE("gcc-12");
  const std::string profile = replaced(branch_profile, " 2: inner", " 2.3: inner");
  EXPECT_THAT(gcc_dump("gcc-12", "--for-gcc 12", profile), HasSubstr("count 2100 (auto FDO"));
  EXPECT_THAT(gcc_dump("gcc-12", "--for-gcc 13", profile), Not(HasSubstr("count 2100 (auto FDO")));
}

TEST_F(GcovWriter, VersionThreeRemovesOnlyKnownSuffixes) {
  write("in",
        "f.part.0.isra.1:1:0\n 1: 1 g.cold:3 h.llvm.12:2 i.resolver.7:1\nf.__uniq.9:2:0\n 1: 2\n");
  EXPECT_EQ(output_of("profmill merge in --for-gcc 16 | profmill merge - --text"),
            "f:3:0\n 1: 3 g:3 h:2 i.resolver.7:1\n");
}

TEST_F(GcovWriter, MatchesTheSharedSamples) {
  REQUIRE("$SHARED");
  succeeds(R"(cd "$SHARED"/data/gcov; for v in legacy 1 2 3; do
                profmill merge demo.txt --gcov-version $v | cmp - demo-*$v.afdo; done)");
}

TEST_F(GcovWriter, LlvmReadsBackWhatWasWritten) {
  REQUIRE("$LLVM");
  const std::string text = merged(random_profile(5, {.exact_totals = true}));
  EXPECT_EQ(through_legacy(text), text);
  EXPECT_THAT(warnings, Not(HasSubstr("warning")));
}

TEST_F(GcovWriter, UnifiedConstructorsAreRenamedAndAddedUp) {
  REQUIRE("$LLVM");
  EXPECT_EQ(through_legacy("_ZN1AC4Ev:3:1\n 1: 3 _ZN1AD4Ev:1 _ZN1AD2Ev:2\n_ZN1AC2Ev:4:1\n 1: "
                           "4\nC4Ev:1:0\n 1: 1 f.cold:1\n"),
            "_ZN1AC2Ev:7:2\n 1: 7 _ZN1AD2Ev:3\nC4Ev:1:0\n 1: 1 f.cold:1\n");
  EXPECT_THAT(warnings, HasSubstr("2 names"));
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
