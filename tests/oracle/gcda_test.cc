// Runs of a program that the tests build with GCC, as inputs of every kind of job.

#include <nlohmann/json.hpp>

#include "support/program_test.h"

namespace profmill::test {
namespace {

class Gcda : public ProgramTest {
 protected:
  Gcda() {
    write("main.c", R"(#include <stdlib.h>
      int work(int, int);
      int main(int argc, char **argv) {
        int sum = 0;
        for (int i = atoi(argv[1]); i > 0; --i) sum += work(i, atoi(argv[2]));
        return sum == -1;
      })");
    succeeds("mkdir sub");
    write("sub/work.c", R"(static int odd(int x) { return x * 3 + 1; }
      static int even(int x) { return x / 2; }
      int (*volatile step)(int);
      int work(int x, int divisor) {
        step = x % 16 ? odd : even;
        return x > 900 ? 0 : step(x) % divisor;
      })");
  }

  /// Leaves three runs in `runs`, and the program's own merge of them in `own`.
  void make_runs(const std::string& compiler = "gcc-12",
                 const std::string& flags = "--coverage") const {
    succeeds(fmt::format(R"(rm -rf runs own
      for f in main sub/work; do {0} -O2 {1} -c $f.c -o $f.o; done; {0} {1} -no-pie main.o sub/work.o
      depth=${{PWD//[^\/]/}}; export GCOV_PREFIX_STRIP=${{#depth}}
      for run in '01 1000 7' '08 50 7' '15 300 4'; do
        set -- $run; GCOV_PREFIX=runs/2027-01-$1 ./a.out $2 $3; GCOV_PREFIX=own ./a.out $2 $3
      done)",
                         compiler, flags));
  }

  void gives_own(const std::string& inputs) const {
    succeeds(fmt::format(
        "rm -rf out; for i in 1 2; do profmill merge {} -o out; done; diff -r out own >&2",
        inputs));
  }
};

TEST_F(Gcda, GccAndGcovTakeTheMergeAsTheRuntimesOwn) {
  REQUIRE("gcc-11", "gcc-12");
  for (const char* release : {"11", "12"}) {
    make_runs(fmt::format("gcc-{}", release), "-fprofile-generate -ftest-coverage");
    succeeds(fmt::format(R"(use() {{
        for f in main sub/work; do gcc-{0} -O2 -fprofile-use -Werror=missing-profile -S $f.c -o $f.s; done
        cat main.s sub/work.s; gcov-{0} -t -b -c main.c sub/work.c
      }}
      cp -r own/* .; use >expected
      cp -r runs/*08/* .; use >other; cmp -s expected other && exit 1
      mkdir -p ../runs; mv runs own ..; profmill merge ../runs/2027* -o .; use | diff - expected >&2
      rm -r ../runs ../own)",
                         release));
  }
}

TEST_F(Gcda, RunsComeAsFoldersAndArchives) {
  REQUIRE("gcc-12", "zip");
  make_runs();
  succeeds(R"(mkdir packed; tar -czf all.tgz -C runs .; tar -cf runs.tar runs; cd runs
    cp ../main.gcno 2027-01-01; echo log >log; tar -cJf ../packed/2027-01-01.tar.xz 2027-01-01
    tar -cf ../packed/b.tar -C 2027-01-08 .; (cd 2027-01-15; zip -qr ../../packed/c.zip .)
    gzip 2027-01-15/main.gcda; ln -s 2027-01-15 latest)");
  for (const char* inputs :
       {"runs/2*", "runs --each-subfolder", "all.tgz --each-subfolder", "runs.tar --each-subfolder",
        "packed", "packed/* -j 1", "runs/*01 packed/b.tar runs/latest/"})
    gives_own(inputs);
  succeeds(R"(rm runs/latest; profmill merge runs/*01/sub/work.gcda runs/*{08,15}/sub -o lone
    cmp lone/work.gcda own/sub/work.gcda)");
  EXPECT_THAT(succeeds("profmill merge runs -o unpaired").err, HasSubstr("--each-subfolder"));
  fails(1, "mkdir runs/killed; profmill merge runs --each-subfolder -o out", {"runs/killed"});
}

TEST_F(Gcda, TheOutputFolderIsWholeAndHarmsNoInput) {
  REQUIRE("gcc-12");
  make_runs();
  succeeds(R"(cp -r runs before
    for i in 1 2; do profmill merge runs --each-subfolder -o runs/all; done; diff -r runs/all own
    rm -r runs/all; cp -r runs/*01 old; mkdir -p blocked/sub/work.gcda; cp old/main.gcda blocked)");
  fails(2, "profmill merge runs/* -o runs", {"would overwrite the input"});
  for (const char* job : {"runs/*01 -o runs/*01/sub", "runs --each-subfolder -o runs/*08"})
    fails(2, fmt::format("profmill merge {}", job), {"not known to be an earlier output"});
  fails(2, "profmill batch runs --each-subfolder --out-dir runs", {"--in-place"});
  fails(1, "profmill merge runs/* --include main.gcda -o old",
        {"old/sub/work.gcda", "in no input"});
  fails(1, "profmill merge runs/* -o main.c", {"main.c", "folder"});
  fails(1, "profmill merge runs/* -o blocked", {"blocked/sub/work.gcda"});
  succeeds("diff -r runs before; diff -r old runs/*01; cmp {old,blocked}/main.gcda");
  EXPECT_EQ(output_of("find . -name '.profmill*'"), "");
}

TEST_F(Gcda, WhatNeedsNamesIsRefused) {
  REQUIRE("gcc-12");
  make_runs();
  for (const char* option : {"--redact work", "--function work", "--keep 1", "--match-renamed"})
    fails(2, fmt::format("profmill merge runs/* -o out {}", option), {"no function names"});
  fails(2, "profmill merge runs/* -o out --text", {"format"});
  fails(2, "profmill merge runs/* -o -", {"folder"});
  fails(2, "profmill show own --function work", {"hold none"});
  fails(2, "profmill check own --against a.out", {"hold none"});
  EXPECT_FALSE(exists("out"));
}

TEST_F(Gcda, RunsHaveSourcesAgesAndGates) {
  REQUIRE("gcc-12");
  make_runs();
  succeeds(R"(profmill merge runs --each-subfolder --max-age 7 -o recent
    profmill merge runs/* --latest 2 -o latest; profmill merge runs/*{08,15} -o two
    diff -r recent two; diff -r latest two
    profmill merge --weighted-input=4,runs/2027-01-{01,15} --half-life 7 -o aged
    profmill merge runs/*01 --weighted-input=4,runs/2027-01-15 -o weighted; diff -r aged weighted
    job='runs --each-subfolder --source-by -(..)$ --share 01=20 --share 08=30 --share 15=50'
    profmill merge $job --screen -o one --report one.json
    for i in 0 1; do profmill merge $job -o joined --shard $i/2; done
    profmill merge $job -o joined --join 2; diff -r one joined)");
  const Json report = read_json("one.json");
  EXPECT_EQ(report["functions_are"], "object files");
  EXPECT_EQ(report["functions"]["after"], 2);
  EXPECT_NEAR(report["sources"][2]["share"].get<double>(), 0.5, 0.01);
  fails(3, "profmill merge runs/*08 -o out --baseline own --min-overlap 99.9%", {"own"});
  fails(3, "profmill merge runs/* -o out --min-functions 3", {"2 object files"});
  gives_own("runs/* --baseline out --min-overlap 100%");
}

TEST_F(Gcda, ABatchResumesAndPrunesFolders) {
  REQUIRE("gcc-12");
  make_runs();
  const std::string batch =
      "profmill batch runs --each-subfolder --group-by '(2027-..)-..$' --out-dir out";
  succeeds("cp -r runs/*08 runs/2027-02-01; " + batch + "; diff -r out/2027-01 own");
  EXPECT_THAT(succeeds(batch).err, HasSubstr("2 up to date"));
  EXPECT_THAT(succeeds("cp own/main.gcda out/2027-02; " + batch).err, HasSubstr("1 up to date"));
  EXPECT_THAT(succeeds("cp own/main.gcda runs/2027-02-01; " + batch).err,
              HasSubstr("1 up to date"));
  succeeds("rm -r runs/2027-02-01; " + batch + " --prune");
  EXPECT_EQ(output_of("ls out"), "2027-01\n");
  succeeds(R"(tar -cf runs.tar runs; job='runs.tar --each-subfolder --out-dir each'
    for i in 0 1; do profmill batch $job --shard $i/2; done; profmill batch $job --join 2
    diff -r -x .profmill* each runs)");
}

}  // namespace
}  // namespace profmill::test
