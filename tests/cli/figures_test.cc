// Figures and gates where something was lost, or there was nothing to count.

#include "support/fixtures/figures.h"

namespace profmill::test {
namespace {

TEST_F(Figures, ASourceWhoseInputWasSkippedKeepsNothing) {
  write("in/good/1", profile("f", 10));
  write("in/lost/1", "junk");
  const std::string options =
      " in --source-by 'in/([a-z]+)' --failure-mode warn --min-retained 90%";
  for (const char* command : {"profmill merge -o out", "profmill batch --out-dir each",
                              "profmill batch --out-dir groups --group-by '(in)'"}) {
    const Json report = report_of(command + options + " --report r.md", 3);
    EXPECT_EQ(report["sources"][1]["retained"], 0) << command;
    EXPECT_EQ(report["fairness"]["worst_retained"], 0);
    EXPECT_THAT(read("r.md"), HasSubstr("--:|\n| lost |"));
  }
  fails(3, "profmill merge -o out" + options,
        {"samples kept\nlost ", "the source 'lost' keeps 0.000%",
         "1 of its 1 input could not be used"});
}

TEST_F(Figures, EachSkippedInputCountsAsAnAverageOne) {
  for (const char* day : {"1", "2", "3"}) write(fmt::format("in/{}", day), profile("f", 10));
  write("in/4", "");
  write("in/notes", "not chosen");
  const std::string job =
      "profmill merge in -o out --failure-mode warn --exclude notes --min-retained ";
  const Json source = report_of(job + "75%")["sources"][0];
  EXPECT_EQ(source["retained"], 0.75);
  EXPECT_EQ(source["inputs"], change(4, 3));
  fails(3, job + "75.1%", {"keeps 75.000%"});
}

TEST_F(Figures, WhatConflictsDropIsAStepAgainstItsSource) {
  write("a", ":ir\ngrind\n1\n1\n10\n");
  write("b", ":ir\ngrind\n1\n2\n900\n800\n");
  const Json report =
      report_of("profmill merge --source a=a --source b=b --min-retained 90% -o out", 3);
  EXPECT_EQ(report["samples"], change(1710, 10));
  EXPECT_EQ(report["steps"][0]["name"], "conflicts");
  EXPECT_EQ(report["steps"][0]["sources"][1]["samples"], change(1700, 0));
  EXPECT_EQ(report["sources"][1]["functions"], change(1, 0));
  EXPECT_EQ(report["sources"][0]["retained"], 1);
}

TEST_F(Figures, SoIsAFunctionOrInlineeWithAnotherChecksum) {
  const auto with = [](int inlinee, int other) {
    return fmt::format(
        "f:100:0\n 1: 10\n 2: i:90\n  1: 90\n  !CFGChecksum: {}\n !CFGChecksum: 1\n"
        "g:7:0\n 1: 7\n !CFGChecksum: {}\n",
        inlinee, other);
  };
  write("a", with(1, 1));
  write("b", with(2, 2));
  for (const char* passes : {"", "--remove-indirect-calls", "--max-call-targets 1"}) {
    const Json report =
        report_of(fmt::format("profmill merge --source a=a --source b=2,b {}", passes));
    EXPECT_EQ(report["sources"][0]["samples"], change(107, 107));
    EXPECT_EQ(report["sources"][1]["samples"], change(214, 20));
    EXPECT_EQ(report["conflicts"]["samples"], 194);
  }
  const Json batch =
      report_of("mkdir in; cp a in; cat a b >in/both; profmill batch in --keep 1 --out-dir o");
  EXPECT_EQ(batch["steps"][0]["samples"], change(321, 224));
  EXPECT_EQ(batch["steps"][1]["samples"], change(224, 210));
}

TEST_F(Figures, SharesHoldAfterConflicts) {
  write("a", ":ir\ngrind\n1\n1\n100\n");
  write("b", ":ir\ngrind\n1\n2\n900\n800\nother\n1\n1\n10\n");
  write("p", "grind:100:0\n !CFGChecksum: 1\n");
  write("q", "grind:1700:0\n !CFGChecksum: 2\nother:10:0\n !CFGChecksum: 1\n");
  for (const char* sources : {"--source a=a --source b=b", "--source a=p --source b=q"}) {
    const Json report =
        report_of(fmt::format("profmill merge {} --share a=50 --share b=50", sources));
    EXPECT_EQ(report["sources"][1]["samples"], change(17100, 100));
    EXPECT_EQ(report["sources"][1]["share"], 0.5);
  }
}

TEST_F(Figures, AFailureHasNoFigure) {
  write("good", profile("f", 10));
  write("bad", "junk");
  for (const char* command : {"profmill merge good bad -o out", "profmill merge good -o /dev/full",
                              "profmill batch good bad --group-by '.*' --out-dir o"}) {
    const Json report =
        report_of(fmt::format("{} --report r.md --report r.html --report r.csv", command), 1);
    EXPECT_EQ(report["retained"], nullptr) << command;
    EXPECT_EQ(report["fairness"], Json({{"worst_retained", nullptr}, {"jain_index", nullptr}}));
    EXPECT_THAT(read("r.md"), HasSubstr("Samples kept: **-**"));
    EXPECT_THAT(read("r.html") + read("r.csv"), Not(testing::ContainsRegex(R"(\bnan\b)")));
  }
  EXPECT_THAT(read("r.md"), HasSubstr("| o/bad | 0 of 1 | 0 of 0 | - | failed"));
}

TEST_F(Figures, NoSamplesAreNotAllSamples) {
  write("idle", "f:0:0\n");
  EXPECT_EQ(report_of("profmill merge idle")["sources"][0]["retained"], nullptr);
  fails(3, "profmill merge idle --min-retained 1%", {"has no samples"});
  succeeds("profmill merge idle --min-retained 1% --allow-empty");
}

TEST_F(Figures, ARefusedOutputIsLostToItsBatch) {
  write("in/a", profile("f", 30) + profile("g", 30));
  write("in/b", profile("f", 40));
  const Json report = report_of("profmill batch in --out-dir o --min-functions 2", 3);
  EXPECT_EQ(report["steps"][0]["name"], "not-written");
  EXPECT_EQ(report["sources"][0]["samples"], change(100, 60));
}

TEST_F(Figures, LinesThatGcovCannotHoldAreLost) {
  write("in", "[f]:40:0\n 1: 40\n[f:70000 @ g]:60:0\n 1: 60\n");
  EXPECT_EQ(
      report_of(
          "profmill merge in --convert-sample-profile-layout nest --gcov -o out --min-retained 50%",
          3)["samples"],
      change(100, 40));
}

TEST_F(Figures, TheGateNoticesThatOtherFunctionsAreHot) {
  for (const bool is_sampled : {false, true}) {
    write("old", with_hot(0, is_sampled));
    write("new", with_hot(1, is_sampled));
    fails(3, "profmill merge new -o out --baseline old --min-overlap 90%", {"is 0.200%"});
    succeeds("profmill merge new new -o out --baseline new --min-overlap 100%");
    EXPECT_THAT(
        output_of("profmill overlap old new"),
        HasSubstr(is_sampled ? "functions' shares: 0.200%" : "\n  Edge profile overlap: 0.200%\n"));
  }
  EXPECT_THAT(output_of("profmill diff old new --similarity-cutoff 500000"),
              HasSubstr("similarity  function\n      0.200%  f0\n      0.200%  f1\n\n"));
  EXPECT_THAT(output_of("profmill diff old new"), HasSubstr("(sums of line counts)"));
}

TEST_F(Figures, ContextSensitiveRecordsAreComparedApart) {
  write("old", ":csir\nf\n1\n2\n9\n1\nf\n0x1000000000000001\n2\n500\n500\n");
  write("new", ":csir\nf\n1\n2\n1\n9\nf\n0x1000000000000001\n2\n500\n500\n");
  fails(3, "profmill merge new -o out --baseline old --min-overlap 90%", {"is 20.000%"});
  EXPECT_THAT(output_of("profmill overlap old new --cs"),
              HasSubstr("Edge profile overlap: 100.000%"));
}

TEST_F(Figures, AnOldHashWithThatBitCountsLikeAnyOther) {
  write("old", ":ir\nf\n1\n2\n10\n0\ng\n0x1000000000000001\n1\n10\n");
  write("new", replaced(read("old"), "10\n0\n", "0\n10\n"));
  fails(3, "profmill merge new -o out --baseline old --min-overlap 90%", {"is 50.000%"});
  EXPECT_THAT(output_of("profmill overlap old new"), HasSubstr("Edge profile overlap: 50.000%"));
}

TEST_F(Figures, TheLastInputIsTheLastThatWasWrittenDown) {
  write("a", profile("f.llvm.1", 10));
  write("b", profile("f.llvm.2", 10));
  write("list", "b\n");
  write("j.toml", "source = 'old=a'\nmatch-renamed = true\ntext = true\ninputs = ['b']\n");
  for (const char* command :
       {"merge --source old=a --weighted-input=1,b --match-renamed --text",
        "merge --weighted-input=1,a b --match-renamed --text",
        "merge --source old=a -f list --match-renamed --text", "run j.toml"}) {
    const Result result = succeeds(fmt::format("profmill {}", command));
    EXPECT_THAT(result.out, testing::StartsWith("f.llvm.2:20")) << command;
    EXPECT_THAT(result.err, HasSubstr("The last input is b."));
  }
  EXPECT_THAT(output_of(R"(for step in '--shard 0/2' '--shard 1/2' '--join 2'; do
      profmill merge --source old=a b --match-renamed -o out.txt $step; done; cat out.txt)"),
              testing::StartsWith("f.llvm.2:20"));
}

TEST_F(Figures, SharesAreRightPastTheLargestCount) {
  constexpr uint64_t huge = 10'000'000'000'000'000'000U;
  write("in", profile("f", huge) + profile("g", huge));
  write("small", profile("h", 1000));
  fails(0, "profmill merge in --keep 1 --min-retained 50% -o out",
        {"50.00% of 20,000,000,000,000,000,000 samples"});
  fails(3, "profmill merge in --keep 1 --min-retained 51% -o out", {"50.000%"});
  EXPECT_EQ(report_of("profmill batch in small --keep 1 --out-dir o")["curve"][0]["worst_retained"],
            0.5);
  EXPECT_NEAR(
      report_of("profmill merge --source a=in --source b=small --share a=50")["sources"][0]["share"]
          .get<double>(),
      0.5, 1e-9);
  EXPECT_THAT(output_of("profmill show in"), HasSubstr("(50.00%)"));
  EXPECT_THAT(output_of("profmill diff in small"), HasSubstr("50.000%     0.000%  f"));
}

TEST_F(Figures, TextWithoutAFinalNewlineMayBeCut) {
  for (const std::string text : {"f:1:1\n 1: 12", ":ir\nf\n1\n1\n12"}) {
    write("in", text);
    fails(0, "profmill merge in -o out", {"in: it has no final newline"});
    write("in", text + "\n# the end");
    EXPECT_EQ(succeeds("profmill merge -q in -o out").err, "");
  }
}

}  // namespace
}  // namespace profmill::test
