#include <nlohmann/json.hpp>

#include "support/program_test.h"
#include "support/random_profile.h"

namespace profmill::test {
namespace {

class Batch : public ProgramTest {
 protected:
  Batch() {
    write("in/x/1.txt", "f:1:0\ng:1:0\n");
    write("in/x/2.txt", "f:20:0\n");
    write("in/y/1.txt", small_profile);
  }

  /// Runs the batch, and returns the outputs that it wrote.
  std::string rewritten(const std::string& arguments) const {
    return output_of(
        fmt::format("mkdir -p out; find out -type f -exec touch -d 2001-01-01 {{}} +; profmill "
                    "batch {} --out-dir out;"
                    "cd out; find * -type f -newermt 2002-01-01 | sort | xargs",
                    arguments));
  }
};

TEST_F(Batch, KeepsPathsFormatsAndCodecs) {
  succeeds(
      "cd in/y; profmill merge 1.txt -o 2.afdo.xz; profmill merge 1.txt --gcov-version 1 -o 3; "
      "profmill merge 1.txt --binary | gzip >4");
  succeeds("profmill batch in --keep 1 --out-dir out --report out/reports/r.json");
  EXPECT_EQ(read("out/x/1.txt"), "f:1:0\n");
  EXPECT_EQ(
      output_of(
          "for f in 2.afdo.xz 3 4; do profmill show out/y/$f | grep Format | cut -d, -f2-; done"),
      " extbinary, version 103, compressed with xz\n gcov, version 1\n binary, version 103, "
      "compressed with gzip\n");
  const Json report = read_json("out/reports/r.json");
  EXPECT_EQ(report["outputs"].size(), 6);
  EXPECT_EQ(report["outputs"][1]["output"], "out/x/2.txt");
  EXPECT_EQ(report["functions"], Json({{"before", 11}, {"after", 6}}));
  EXPECT_EQ(output_of("profmill batch in/y --compress zstd --out-dir z; ls z | xargs"),
            "1.txt.zst 2.afdo.zst 3.zst 4.zst\n");
}

TEST_F(Batch, GroupsMergeTheirLatestFiles) {
  write("in/README", "not a profile");
  EXPECT_THAT(succeeds("profmill batch in --group-by 'in/(.)/' --out-dir out").err,
              HasSubstr("in/README"));
  EXPECT_EQ(read("out/x.txt"), "f:21:0\ng:1:0\n");
  EXPECT_EQ(output_of("profmill batch in --group-by '^(.)/' --latest 1 --extbinary --out-dir new; "
                      "profmill merge new/x.afdo --text"),
            "f:20:0\n");
}

TEST_F(Batch, TwoInputsNeverWriteOneOutput) {
  for (const char* mode : {"any", "warn"}) {
    fails(1, fmt::format("profmill batch in/x in/y --out-dir out --failure-mode {}", mode),
          {"in/x/1.txt and in/y/1.txt would both write out/1.txt"});
    EXPECT_EQ(output_of("ls out"), "2.txt\n");
  }
  fails(1, "gzip -k in/y/1.txt; profmill batch in/y --compress none --out-dir plain",
        {"would both write"});
  fails(1, "cp in/x/2.txt x; profmill batch x in --out-dir nested", {"would both write nested/x"});
}

TEST_F(Batch, AnOutputFolderWithinTheInputsIsNotReadBack) {
  EXPECT_EQ(
      output_of("for run in 1 2; do profmill batch in --out-dir in/out; done; ls in/out | xargs"),
      "x y\n");
}

TEST_F(Batch, OnlyWhatChangedIsMadeAgain) {
  const std::string all = "x/1.txt x/2.txt y/1.txt\n";
  EXPECT_EQ(rewritten("in --keep 1 --report first.json"), all);
  EXPECT_EQ(rewritten("in --keep 1 -j 1 --report second.json"), "\n");
  succeeds("same first.json second.json");
  succeeds(
      "cp -p in/x/2.txt was; echo f:21:0 >in/x/2.txt; touch -r was in/x/2.txt; touch in/x/1.txt");
  EXPECT_EQ(rewritten("in --keep 1"), "x/2.txt\n");
  succeeds("rm out/x/1.txt; echo >>out/y/1.txt");
  EXPECT_EQ(rewritten("in --keep 1"), "x/1.txt y/1.txt\n");
  EXPECT_EQ(rewritten("in --keep 1 --force"), all);
  EXPECT_EQ(rewritten("in --keep 2"), all);
  for (const char* rule : {"f h", "f i"}) {
    write("map", rule);
    EXPECT_EQ(rewritten("in -r map"), all);
  }
  EXPECT_EQ(output_of("ls -A out | xargs"), ".profmill x y\n");
}

TEST_F(Batch, ANewArchiveRedoesOnlyTheGroupsThatDiffer) {
  const std::string job = "p.tgz --group-by 'in/(.)/'";
  succeeds("tar --sort=name -czf p.tgz in");
  EXPECT_EQ(rewritten(job), "x.txt y.txt\n");
  succeeds("echo f:5:0 >in/y/2.txt; tar --sort=name -czf p.tgz in");
  EXPECT_EQ(rewritten(job), "y.txt\n");
}

TEST_F(Batch, AnotherBuildOfProfmillRedoesAll) {
  succeeds("profmill batch in --out-dir out; cp $(command -v profmill) other; echo >>other");
  EXPECT_THAT(succeeds("./other batch in --out-dir out").err, HasSubstr("Wrote 3 outputs"));
}

TEST_F(Batch, DamagedOrNewerStateIsNeverTrusted) {
  rewritten("in");
  succeeds("truncate -s -5 out/.profmill/state");
  EXPECT_EQ(rewritten("in"), "y/1.txt\n");
  write("out/.profmill/state", "junk");
  EXPECT_EQ(rewritten("in"), "x/1.txt x/2.txt y/1.txt\n");
  write("out/.profmill/state", "profmill resume state 99\n");
  fails(1, "profmill batch in --out-dir out", {"version 99", "--force"});
  fails(1, "flock out/.profmill/lock profmill batch in --out-dir out --force", {"another batch"});
  succeeds("profmill batch in --out-dir out --force");
}

TEST_F(Batch, ARerunAfterAKillGivesTheSameFiles) {
  for (uint64_t seed = 0; seed < 60; ++seed)
    write(fmt::format("in/z/{}", seed), random_profile(seed, {.functions = 300}));
  succeeds(R"(
    job="profmill batch ../in --compress xz --out-dir out --report report.json"
    mkdir -p stall/z; mkfifo stall/z/9.xz
    mkdir whole killed; (cd whole; $job); cd killed
    written() { find out -name '*.xz' 2>/dev/null | wc -l; }
    for wanted in 1 15 40; do
      # The run cannot end before it is killed, since it waits for this pipe as the last baseline.
      $job --baseline ../stall --min-overlap 0% -j 2 &
      while (($(written) < wanted)); do ((SECONDS < 300)); kill -0 $!; done
      kill -KILL $!; wait $! || (($? == 137))
    done
    $job; same . ../whole)");
}

TEST_F(Batch, ADryRunPrintsThePlanAndWritesNothing) {
  EXPECT_EQ(
      output_of("profmill batch in --group-by 'in/(.)/' --latest 1 --out-dir out --dry-run "
                "--report r.json"),
      "batch --group-by=in/(.)/ --latest=1 --out-dir=out --report=r.json\n"
      "out/x.txt\n  < in/x/2.txt (source inputs, weight 1)\nout/y.txt\n  < in/y/1.txt (source "
      "inputs, weight 1)\n"
      "left out: in/x/1.txt: it is not among the --latest\n");
  EXPECT_EQ(output_of("ls -A"), "in\n");
}

TEST_F(Batch, ATinyMemoryBoundLetsOneInputThroughAtATime) {
  REQUIRE("strace");
  for (uint64_t seed = 0; seed < 40; ++seed)
    write(fmt::format("many/{}.in", seed), random_profile(seed));
  // Each output's temporary file is opened and then renamed, with no other in between.
  EXPECT_EQ(output_of(R"(ASAN_OPTIONS=detect_leaks=0 strace -f -o calls -e trace=openat,/^rename \
      profmill batch many --out-dir out --max-memory 1 -j 8
    grep 'out/[^/]*\.tmp' calls | grep -oE 'openat|rename' | uniq | wc -l)"),
            "80\n");
}

TEST_F(Batch, AMemoryBoundChangesNoResult) {
  succeeds(
      "profmill batch in --out-dir a; profmill batch in --out-dir b --max-memory 1 -j 8; diff -r a "
      "b;"
      "profmill merge in --max-memory 1 | cmp - <(profmill merge in)");
}

}  // namespace
}  // namespace profmill::test
