#include <nlohmann/json.hpp>

#include "support/program_test.h"
#include "support/random_profile.h"

namespace profmill::test {
namespace {

using Merge = ProgramTest;

TEST_F(Merge, CountsSaturateAndSaySo) {
  write("in", "f:9223372036854775808:1\n 1: 9223372036854775808\n");
  for (const char* inputs : {"in in", "--weighted-input=2,in", "<(cat in in)"}) {
    const Result result =
        succeeds(fmt::format("profmill merge {} --text -q -o - --report r.json", inputs));
    EXPECT_EQ(result.out, "f:18446744073709551615:2\n 1: 18446744073709551615\n");
    EXPECT_THAT(result.err, HasSubstr("Counter overflow"));
    EXPECT_EQ(read_json("r.json")["saturated_functions"], 1);
  }
}

TEST_F(Merge, OneCountSaturatesAndItsNeighboursAddUpOnce) {
  write("in", "f:3:1\n 1: 4\n 2: g:5\n  1: 6\n  2: 9223372036854775808\n  3: 7\n");
  EXPECT_EQ(output_of("profmill merge in in --text"),
            "f:6:2\n 1: 8\n 2: g:10\n  1: 12\n  2: 18446744073709551615\n  3: 14\n");
}

TEST_F(Merge, TheLedgerCountsATargetOnceAndLeavesOutDroppedOnes) {
  write("a", "f:9:1\n 1: 5 x:1\n 2: g:4\n  1: 4 y:2\n  !CFGChecksum: 1\n !CFGChecksum: 1\n");
  write("b", "f:9:1\n 1: 5 x:10 z:20\n 3: 1 x:40\n !CFGChecksum: 1\n");
  write("c", "f:9:1\n 2: g:4\n  1: 4 w:100\n  !CFGChecksum: 2\n !CFGChecksum: 1\n");
  for (const auto& [inputs, calls] :
       {std::pair("a b", 73), {"a b c", 73}, {"--weighted-input=2,a b", 76}}) {
    succeeds(fmt::format("profmill merge {} --report r.json", inputs));
    EXPECT_EQ(read_json("r.json")["call_targets"]["before"], 4) << inputs;
    EXPECT_EQ(read_json("r.json")["calls"]["before"], calls) << inputs;
  }
}

TEST_F(Merge, TheEarlierChecksumWinsAndTheLossIsReported) {
  write("a", "f:10:1\n 1: 10\n !CFGChecksum: 1\n");
  write("b", "f:700:1\n 1: 700\n !CFGChecksum: 2\n");
  const Result result = succeeds("profmill merge a b --text -o - --report r.json");
  EXPECT_EQ(result.out, read("a"));
  EXPECT_THAT(result.err, HasSubstr("dropped 700 samples"));
  EXPECT_EQ(read_json("r.json")["conflicts"], Json({{"records", 1}, {"samples", 700}}));
  EXPECT_EQ(output_of("profmill merge b a --text"), read("b"));
}

TEST_F(Merge, ContextsAndProbesDoNotMixWithPlainProfiles) {
  write("plain.txt", "f:1:1\n");
  write("context.txt", "[m:1 @ f]:1:1\n");
  write("probe.txt", "f:1:1\n !CFGChecksum: 5\n");
  succeeds("profmill merge plain.txt -o plain");
  for (const char* other : {"context.txt", "probe.txt"}) {
    fails(1, fmt::format("profmill merge plain {}", other), {"plain has", other});
    fails(1, fmt::format("profmill merge {} plain", other), {"plain has", other});
  }
}

TEST_F(Merge, TheSameBytesAtAnyThreadCount) {
  for (uint64_t seed = 0; seed < 24; ++seed) {
    const size_t functions = seed == 3 ? 20000 : 300;
    write(fmt::format("plain/{}", seed), random_profile(seed, {.functions = functions}));
    write(fmt::format("probes/{}", seed),
          random_profile(seed, {.functions = functions, .probes = true, .attributes = true}));
  }
  for (const char* job :
       {"probes --text", "probes --extbinary", "plain --gcov --redact-icf=2 --keep 999"}) {
    succeeds(fmt::format(
        "for j in 1 2 8; do profmill merge -j $j {} --report $j.json -o - >$j 2>$j.err; done;"
        "for j in 2 8; do cmp 1 $j; same 1.json $j.json; cmp 1.err $j.err; done",
        job));
  }
}

TEST_F(Merge, FiltersMatchAnywhereAndExclusionWins) {
  const std::string text = "alpha:4:0\nalpine:3:0\nbeta:2:0\n?f@@YAXXZ:1:0\n";
  EXPECT_EQ(merged(text, "--function lp"), "alpha:4:0\nalpine:3:0\n");
  EXPECT_EQ(merged(text, "--no-function 'ne$' --function '^(al|be)'"), "alpha:4:0\nbeta:2:0\n");
  EXPECT_EQ(merged(text, "--function '?f@@' --function beta"), "beta:2:0\n?f@@YAXXZ:1:0\n");
  EXPECT_EQ(merged(text, "--function= --no-function ''"), text);
  EXPECT_EQ(merged("[m:1 @ f]:2:0\n[f]:1:0\n", "--function '^m:1 @ f$'"), "[m:1 @ f]:2:0\n");
  fails(2, "profmill merge in --function '('", {"'('", "regular expression"});
}

TEST_F(Merge, KeepBreaksTiesByName) {
  EXPECT_EQ(merged("b:5:0\nc:9:0\na:5:0\nd:1:0\n", "--keep 2"), "c:9:0\na:5:0\n");
}

TEST_F(Merge, RedactIcfIgnoresOnlyHeadersAndInlineeNames) {
  const std::string others =
      "count:30:0\n 1: 6 t:1\n 2.1: x:3\n  1: 3\n 2.1: y:1\n"
      "target:20:0\n 1: 5 u:1\n 2.1: x:3\n  1: 3\n 2.1: y:1\n";
  const std::string clones =
      "a:9:1\n 1: 5 t:1\n 2.1: x:3\n  1: 3\n 2.1: y:1\n"
      "b:8:2\n 1: 5 t:1\n 2.1: p:1\n 2.1: q:3\n  1: 3\n";
  EXPECT_EQ(merged(others + clones, "--redact-icf=2"), others);
  EXPECT_EQ(merged(others + clones, "--redact-icf=3"), others + clones);
}

TEST_F(Merge, RedactIcfDropsGroupsOfAHundredBeforeTheBudget) {
  std::string text = "cold:1:0\n 1: 1\n";
  for (int i = 100; i < 199; ++i) text += fmt::format("f{}:7:0\n 1: 7\n", i);
  EXPECT_EQ(merged(text, "--keep 1 --redact-icf"), "f100:7:0\n 1: 7\n");
  EXPECT_EQ(merged(text + "g:7:0\n 1: 7\n", "--keep 1 --redact-icf"), "cold:1:0\n 1: 1\n");
}

TEST_F(Merge, TheReportCreditsEachSource) {
  write("a", "both:10:0\nonly_a:40:0\ncold_a:10:0\n");
  write("b", "both:60:0\ncold_b:20:0\n");
  const Result result =
      succeeds("profmill merge --source field=2,a --source bench=b --keep 2 --report r.json");
  EXPECT_EQ(result.out, "");
  EXPECT_THAT(result.err, ::testing::ContainsRegex("field +60.00% +2 of 3 +1 of 2 +83.33%"));
  const auto change = [](int before, int after) {
    return Json({{"before", before}, {"after", after}});
  };
  const Json report = read_json("r.json");
  EXPECT_EQ(report["schema"], 1);
  EXPECT_EQ(report["inputs"][1], Json({{"path", "b"},
                                       {"source", "bench"},
                                       {"weight", 1},
                                       {"status", "ok"},
                                       {"functions", 2},
                                       {"samples", 80}}));
  EXPECT_EQ(report["functions"], change(4, 2));
  EXPECT_EQ(report["samples"], change(200, 160));
  EXPECT_EQ(report["shared_functions"], change(1, 1));
  EXPECT_EQ(report["steps"][0]["name"], "keep");
  EXPECT_EQ(report["steps"][0]["samples"], change(200, 160));
  EXPECT_EQ(report["sources"][0]["share"], 0.6);
  EXPECT_EQ(report["sources"][0]["samples"], change(120, 100));
  EXPECT_EQ(report["sources"][1]["functions"], change(2, 1));
  EXPECT_EQ(report["sources"][1]["exclusive_functions"], change(1, 0));
  EXPECT_EQ(report["fairness"]["worst_retained"], 0.75);
  EXPECT_DOUBLE_EQ(report["fairness"]["jain_index"], 361.0 / 362);
}

TEST_F(Merge, TheReportOfAFailedJobListsTheCause) {
  write("good", small_profile);
  write("bad\xFF", "oops\n");
  fails(1, "profmill merge good bad* good -o out --report r.json", {"bad\\xff: line 1"});
  const Json report = read_json("r.json");
  EXPECT_EQ(report["status"], "failed");
  EXPECT_EQ(report["inputs"][1]["path"], "bad\\xff");
  EXPECT_EQ(report["inputs"][1]["status"], "invalid");
  EXPECT_THAT(report["inputs"][1]["error"].get<std::string>(), HasSubstr("line 1"));
  EXPECT_EQ(report["inputs"][2]["status"], "skipped");
}

}  // namespace
}  // namespace profmill::test
