#include "support/fixtures/gcov_writer.h"

namespace profmill::test {
namespace {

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

}  // namespace
}  // namespace profmill::test
