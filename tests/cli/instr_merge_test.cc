#include "support/fixtures/instr_merge.h"

namespace profmill::test {
namespace {

TEST_F(InstrMerge, TheSameBytesAtAnyThreadCount) {
  for (uint64_t seed = 0; seed < 20; ++seed)
    write(fmt::format("many/{}", seed), random_instr_profile(seed, 2000));
  succeeds(
      "for j in 1 2 8; do profmill merge -j $j many -o $j 2>$j.err; done; for j in 2 8; do cmp 1 "
      "$j; cmp 1.err $j.err; done");
}

TEST_F(InstrMerge, TheWeightReachesEveryValue) {
  write("more", ":ir\nhot\n1\n2\n0\n0\n1\n0\n1\n1\nidle:1\n");
  EXPECT_THAT(items_of("in --weighted-input=100,more"), HasSubstr("3 idle:100 warm:30 cold:5"));
}

TEST_F(InstrMerge, MismatchesAndOverflowsAreSummedUpOnce) {
  write("other", ":ir\nhot\n1\n1\n7\nwarm\n2\n2\n1\n2\ncold\n3\n1\n18446744073709551613\n");
  const std::string warnings = succeeds("profmill merge -q in other -o out --report r.json").err;
  EXPECT_THAT(warnings, HasSubstr("Counter overflow"));
  EXPECT_THAT(warnings, HasSubstr("dropped 10 samples in 2 records"));
  EXPECT_EQ(std::ranges::count(warnings, '\n'), 2);
  EXPECT_EQ(read_json("r.json")["conflicts"], Json({{"records", 2}, {"samples", 10}}));
}

TEST_F(InstrMerge, RecordsWithoutCountsStillConflictAndCreditTheirSource) {
  write("one", ":ir\nf\n1\n1\n0\n");
  write("two", ":ir\nf\n1\n2\n0\n0\n");
  write("site", ":ir\nf\n1\n1\n0\n1\n0\n1\n0\n");
  write("other", ":ir\nf\n2\n1\n0\n");
  write("counted", ":ir\nf\n1\n1\n7\n");
  EXPECT_EQ(items_of("one one other one counted one counted"), ":ir f 1 1 14 f 2 1 0 ");
  succeeds("profmill merge one one two two one site site --report r.json");
  EXPECT_EQ(read_json("r.json")["conflicts"]["records"], 4);
  succeeds("profmill merge --source a=1,one --source a=1,one --source b=1,one --report r.json");
  const Json sources = read_json("r.json")["sources"];
  ASSERT_EQ(sources.size(), 2U);
  for (const Json& source : sources) EXPECT_EQ(source["functions"]["before"], 1) << source;
}

TEST_F(InstrMerge, AFullSiteIsReported) {
  std::string text = "f\n1\n1\n1\n1\n1\n1\n300\n";
  for (int size = 0; size < 300; ++size) text += fmt::format("{0}:{0}\n", size);
  write("full", text);
  EXPECT_THAT(succeeds("profmill merge full").err, HasSubstr("dropped 45"));
}

TEST_F(InstrMerge, KindsThatCannotMixAreRefusedNamingBoth) {
  write("fe", raw_profile({.flags = 0}));
  write("bytes", ":ir\n:single_byte_coverage\nf\n1\n1\n1\n");
  write("sampled", small_profile);
  for (const char* other : {"fe", "bytes", "sampled"}) {
    fails(1, fmt::format("profmill merge in {} --failure-mode warn", other),
          {"error: in ", fmt::format("but {} ", other)});
    fails(1, fmt::format("profmill merge {} in", other),
          {fmt::format("error: {} ", other), "but in "});
  }
  write("unmarked", "f\n1\n1\n1\n");
  succeeds(
      "profmill merge unmarked in; profmill merge unmarked fe; profmill merge --instr in sampled "
      "--failure-mode warn");
  fails(1, "profmill merge unmarked in fe", {"in has IR"});
  fails(1, "profmill merge --sample in", {"in: it is an instrumentation profile"});
}

TEST_F(InstrMerge, PassesAndBudgets) {
  EXPECT_EQ(items_of("in --keep 2 --remove-indirect-calls"),
            ":ir hot 1 2 50 40 1 0 1 0 warm 2 1 60 ");
  EXPECT_EQ(items_of("in --keep-samples 90% --max-call-targets 1"),
            ":ir hot 1 2 50 40 1 0 1 1 warm:30 warm 2 1 60 ");
  EXPECT_EQ(items_of("in --no-function '^w' --filter-scope all --sparse"),
            ":ir cold 3 1 5 hot 1 2 50 40 1 0 1 1 cold:5 ");
  EXPECT_EQ(items_of("in --output-size-limit 200 --remove-indirect-calls"),
            ":ir hot 1 2 50 40 1 0 1 0 ");
  for (const char* option : {"--redact-icf", "--use-md5", "--gcov", "-o p.gcov"})
    fails(2, fmt::format("profmill merge in {}", option), {"instrumentation"});
  fails(2, "echo f:1:1 | profmill merge - --sparse", {"--sparse"});
}

TEST_F(InstrMerge, SourcesSharesAndRenames) {
  write("old", ":ir\nf.llvm.1\n1\n1\n4\ng\n2\n1\n1\n1\n0\n1\n1\nf.llvm.1:4\n");
  write("new", ":ir\nf.llvm.2\n1\n1\n5\n");
  EXPECT_EQ(items_of("old new --match-renamed"), ":ir f.llvm.2 1 1 9 g 2 1 1 1 0 1 1 f.llvm.2:4 ");
  succeeds(
      "profmill merge --source a=in --source b=new --share a=50 --keep 2 --fair --report r.json");
  EXPECT_EQ(read_json("r.json")["sources"][1]["samples"], Json({{"before", 155}, {"after", 155}}));
}

TEST_F(InstrMerge, BatchesGatesShowAndDiff) {
  write("runs/app/1.profraw", raw_profile());
  write("runs/app/2.profraw", raw_profile());
  write("runs/app/3.profraw", raw_profile().substr(0, 200));
  succeeds(
      "tar -czf runs.tgz runs; profmill batch runs.tgz --group-by 'runs/(.*)/' --max-invalid 1 "
      "--out-dir out");
  EXPECT_THAT(items_of("out/app.profdata"), HasSubstr("main 1 2 10 12"));
  EXPECT_THAT(output_of("profmill show -topn 1000 out/app.profdata"),
              HasSubstr("\nMaximum internal block count: 12\n"));
  EXPECT_EQ(
      Json::parse(output_of(
          "profmill show in --function warm --json"))["functions"][0]["records"][0]["counters"][0],
      60);
  EXPECT_THAT(output_of("profmill diff out/app.profdata runs/app/1.profraw"),
              HasSubstr("similarity: 100.000%\nWhole program sample overlap: 50.000%"));
  fails(3, "profmill merge in --baseline out/app.profdata --min-overlap 1%", {"0.000%"});
}

TEST_F(InstrMerge, TheCommandLinesOfRealBuildsWork) {
  write("dir/x.profraw", raw_profile());
  write("list", "dir/x.profraw\n");
  succeeds(
      "profmill merge -o a --sparse dir/x.profraw; profmill merge -o b -sparse=true -f list; "
      "profmill merge -o c dir; cmp a b; cmp a c");
}

}  // namespace
}  // namespace profmill::test
