// Budgets, shares and renamed functions.

#include <nlohmann/json.hpp>

#include "names/renamed.h"
#include "support/program_test.h"
#include "support/random_profile.h"

namespace profmill::test {
namespace {

class Fairness : public ProgramTest {
 protected:
  Fairness() {
    write("in/big/p", "b1:600:0\nb2:300:0\nb3:90:0\nb4:10:0\nidle:0:0\n");
    write("in/small/p", "s1:6:0\ns2:3:0\ns3:1:0\n");
  }

  std::string names_kept(const std::string& options) const {
    return output_of(
        fmt::format("profmill merge in --source-by 'in/(.*)/' {} --text -o - --report r.json | cut "
                    "-d: -f1 | xargs",
                    options));
  }
};

TEST_F(Fairness, EachPlaceGoesToTheWorstOffSource) {
  EXPECT_EQ(names_kept("--keep 4"), "b1 b2 b3 b4\n");
  EXPECT_EQ(names_kept("--keep 4 --fair"), "b1 b2 s1 s2\n");
  EXPECT_EQ(read_json("r.json")["fairness"]["worst_retained"], 0.9);
  EXPECT_EQ(names_kept("--keep 8 --fair"), "b1 b2 b3 b4 s1 s2 s3 idle\n");
  fails(2, "profmill merge in --fair", {"--keep"});
}

TEST_F(Fairness, EveryBudgetCanBeFair) {
  EXPECT_EQ(names_kept("--keep-samples 89%"), "b1 b2\n");
  EXPECT_EQ(names_kept("--keep-samples 100%"), "b1 b2 b3 b4 s1 s2 s3\n");
  EXPECT_EQ(names_kept("--keep-samples 89% --fair"), "b1 b2 s1\n");
  EXPECT_EQ(names_kept("--output-size-limit 26"), "b1 b2 b3\n");
  EXPECT_EQ(names_kept("--output-size-limit 26 --fair"), "b1 b2 s1\n");
}

TEST_F(Fairness, FairIsNeverWorseThanPlain) {
  write("in/big/p", "own1:6:0\nboth:4:0\n");
  write("in/small/p", "own2:6:0\nboth:4:0\n");
  EXPECT_EQ(names_kept("--keep 1 --fair"), "both\n");
}

TEST_F(Fairness, SharesComeOutAsAsked) {
  for (const char* shares :
       {"--share small=75 --share big=25", "--share small=3 --share big=1", "--share small=75%"}) {
    names_kept(shares);
    EXPECT_EQ(read_json("r.json")["sources"][1]["share"], 0.75) << shares;
    EXPECT_EQ(read_json("r.json")["samples"]["before"], 4000);
  }
  fails(2, "profmill merge in --share typo=5", {"'typo'"});
  fails(2, "profmill merge --source a=in/big in/small --share a=100", {"'inputs'"});
  fails(1, "echo f:0:0 >zero; profmill merge --source a=zero in --share a=5", {"no samples"});
}

TEST_F(Fairness, SharesKeepNonZeroCountsWhenTheyMustScaleDown) {
  write("a", "f:4000000000000000000:0\n 1: 1\n 2: 0\n");
  write("b", "f:5:0\n 3: 5\n");
  const std::string text = output_of(
      "profmill merge --source a=a --source b=b --share a=1 --share b=99 --text -o - --report "
      "r.json");
  EXPECT_THAT(text, HasSubstr("\n 1: 1\n 2: 0\n"));
  EXPECT_NEAR(read_json("r.json")["sources"][0]["share"], 0.01, 1e-12);
}

TEST(StableName, IgnoresOnlyWhatChangesBetweenBuilds) {
  const auto same = [](std::string_view a, std::string_view b) {
    return stable_name(a) == stable_name(b);
  };
  EXPECT_TRUE(same("_ZN3app3run17h0123456789abcdefE", "_ZN3app3run17hfedcba9876543210E.llvm.12"));
  EXPECT_TRUE(same("_RNvMNtCs1a_3app2ioNtB2_4File4read", "_RNvMNtCs99xyz_3app2ioNtB2_4File4read"));
  EXPECT_TRUE(same("_ZL1fv.__uniq.1.llvm.2", "_ZL1fv.__uniq.34"));
  EXPECT_TRUE(same("_ZNSt3__14moveB8ne180000IiEEvv", "_ZNSt3__14moveB8nn190000IiEEvv"));
  EXPECT_TRUE(same("_ZN1A1fILi12ES1_E1gB5cxx11Ev", "_ZN1A1fILi12ES1_E1gEv"));
  EXPECT_FALSE(same("_ZN1AC1B2v1Ev", "_ZN1AC2B2v1Ev"));
  EXPECT_FALSE(same("_Z8useB3abcv", "_Z8useB3xyzv"));
  EXPECT_FALSE(same("f.cold", "f"));
  EXPECT_FALSE(same("_RNvCs1_3app3run.cold", "_RNvCs1_3app3run"));
  EXPECT_FALSE(same("_RINvCs1_4core3minjECs2_3one", "_RINvCs1_4core3minjECs3_3two"));
}

TEST_F(Fairness, OlderSpellingsTakeTheLastInputs) {
  write("old",
        "f.llvm.1:9:1\n 1: 5 g.__uniq.1:5\n 2: g.__uniq.1:4\nstays.llvm.1:3:0\ntwin.llvm.0:2:0\n");
  write("new",
        "f.llvm.2:20:1\n 1: 20 g.__uniq.2:1 twin.llvm.1:1 "
        "twin.llvm.2:1\nstays.llvm.1:1:0\nstays.llvm.2:1:0\n");
  write("broken", "oops");
  EXPECT_EQ(output_of("profmill merge old new broken --failure-mode warn --match-renamed --text -o "
                      "- --report r.json"),
            "f.llvm.2:29:2\n 1: 25 g.__uniq.2:6 twin.llvm.1:1 twin.llvm.2:1\n 2: g.__uniq.2:4\n"
            "stays.llvm.1:4:0\ntwin.llvm.0:2:0\nstays.llvm.2:1:0\n");
  EXPECT_EQ(read_json("r.json")["renamed"], Json({{"names", 2}, {"ambiguous", 1}}));
  EXPECT_THAT(output_of("tar -cf p old new; profmill merge p --match-renamed --text"),
              HasSubstr("f.llvm.1:29"));
}

TEST_F(Fairness, AChangedChecksumIsNotARename) {
  write("old", "f.llvm.1:9:0\n !CFGChecksum: 1\n");
  write("new", "f.llvm.2:5:0\n !CFGChecksum: 2\n");
  EXPECT_EQ(output_of("profmill merge old new --match-renamed --text"), read("old") + read("new"));
}

TEST_F(Fairness, TheSameBytesAtAnyThreadCount) {
  for (uint64_t seed = 0; seed < 12; ++seed)
    write(fmt::format("many/{}/{}", seed % 4, seed), random_profile(seed, {.functions = 500}));
  succeeds(
      "for j in 1 2 8; do profmill merge many -j $j --source-by '/(.)/' --share 0=40 "
      "--match-renamed --keep 99 --fair"
      " --report $j.html -o - >$j; done; for j in 2 8; do cmp 1 $j; same 1.html $j.html; done");
}

}  // namespace
}  // namespace profmill::test
