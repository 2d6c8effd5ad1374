// Ages, normalising and screening: what a job does with inputs from many days.

#include <nlohmann/json.hpp>

#include "support/program_test.h"
#include "support/random_profile.h"

namespace profmill::test {
namespace {

class Ages : public ProgramTest {
 protected:
  Ages() {
    write("in/a/2025-01-01.txt", "f:4000:0\n 1: 3999\n 2: 1\n");
    write("in/a/20250108.txt", "f:1000:0\n 1: 1000\n");
    write("in/a/2025-01-15.txt", "f:100:0\n 1: 100\n");
    write("in/b/2024-06-01.txt", "g:8:0\n 1: 8\n");
  }
};

TEST_F(Ages, CountFromTheNewestInputOfEachOutput) {
  EXPECT_EQ(output_of("profmill merge in --max-age 7 --text"), "f:1100:0\n 1: 1100\n");
  EXPECT_EQ(output_of("profmill merge in/*/* --max-age 0 --text"), "f:100:0\n 1: 100\n");
  EXPECT_EQ(output_of("tar -czf p in; profmill batch p --group-by 'in/(.)' --half-life 7 --out-dir "
                      "out; cat out/*"),
            "f:1600:0\n 1: 1600\n 2: 1\ng:8:0\n 1: 8\n");
  fails(2, "profmill batch in --half-life 7 --out-dir out", {"--group-by"});
}

TEST_F(Ages, AnInputWithoutADateIsBad) {
  write("in/a/today.txt", "f:1:0\n");
  fails(1, "profmill merge in --half-life 7", {"in/a/today.txt", "YYYY-MM-DD or YYYYMMDD"});
  EXPECT_EQ(output_of("profmill merge in --max-age 0 --failure-mode warn --text"),
            "f:100:0\n 1: 100\n");
}

TEST_F(Ages, NormalisingComesFirstAndKeepsEachSourcesTotal) {
  EXPECT_EQ(output_of("profmill merge in --source-by 'in/(.)' --normalize --text"),
            "f:5100:0\n 1: 5100\n 2: 1\ng:8:0\n 1: 8\n");
  EXPECT_THAT(output_of("profmill merge --weighted-input=2,in/a --normalize --half-life 7 --text"),
              HasSubstr("f:5950:0\n"));
  fails(1, "cat in/b/* | profmill merge - in/a --normalize", {"standard input", "pipe"});
}

TEST_F(Ages, ScaleInstrumentationCountersAndValuesButNoPseudoCount) {
  write("i/2025-01-01",
        ":ir\nf\n7\n2\n400\n1\n1\n1\n1\n1\n8:40\n\nhot\n7\n1\n18446744073709551615\n");
  write("i/2025-01-03", ":ir\nf\n7\n2\n5\n0\n1\n1\n1\n1\n8:1\n");
  const std::string text = output_of("profmill merge i --half-life 1 --text --report r.json -o -");
  for (const char* part : {"\n105\n1\n", "\n8:11\n", "\n18446744073709551615\n"})
    EXPECT_THAT(text, HasSubstr(part));
  EXPECT_EQ(read_json("r.json")["inputs"][0]["functions"], 2);
  EXPECT_EQ(read_json("r.json")["inputs"][0]["samples"], 401);
}

TEST_F(Ages, ARenamedFolderMakesABatchRunAgain) {
  const std::string batch =
      "profmill batch 2025-* --group-by '(p)$' --half-life 1 --out-dir out; cat out/*";
  write("2025-01-01/p", "f:8:0\n");
  write("2025-01-02/p", "f:100:0\n");
  EXPECT_EQ(output_of(batch), "f:104:0\n");
  EXPECT_EQ(output_of("mv 2025-01-02 2025-01-04; " + batch), "f:101:0\n");
}

class Screening : public ProgramTest {
 protected:
  static std::string profile_of(std::string_view pattern, int functions, int samples = 100) {
    std::string text;
    for (int i = 0; i < functions; ++i)
      text += fmt::format("{0}:{1}:0\n 1: {1}\n", fmt::format(fmt::runtime(pattern), i), samples);
    return text;
  }

  Screening() {
    for (int day = 1; day <= 3; ++day)
      write(fmt::format("in/2025-01-0{}", day), profile_of("f{}", 40));
  }
};

TEST_F(Screening, AForeignInputIsBadUnderTheUsualFailureModes) {
  write("in/2025-01-04", profile_of("other{}", 7) + profile_of("f{}", 3));
  fails(1, "profmill merge in --screen",
        {"in/2025-01-04: it does not belong: 3 of its 10 functions (30.00%)"});
  succeeds(
      "profmill merge in --screen=30% -o all; profmill merge in --screen --max-invalid 1 -o out "
      "--report r.json; "
      "cmp out <(profmill merge in/2025-01-0[123])");
  const Json input = read_json("r.json")["inputs"][3];
  EXPECT_EQ(input["status"], "invalid");
  EXPECT_EQ(input["functions"], 10);
  EXPECT_EQ(read_json("r.json")["sources"][0]["retained"], 0.75);
}

TEST_F(Screening, NeedsThreeInputsOfOneSource) {
  write("other", profile_of("other{}", 40));
  EXPECT_THAT(succeeds("profmill merge in --source b=other --screen -o out").err,
              HasSubstr("1 input pass unchecked"));
  succeeds("profmill merge in/2025-01-01 other --screen -o out");
}

TEST_F(Screening, AllowsForRenamedAndHashedNames) {
  write("in/2025-01-04", profile_of("f{}.llvm.123", 40));
  succeeds(
      "profmill merge in --screen -o out; profmill merge in/2025-01-01 --use-md5 -o in/2025-01-04; "
      "profmill merge in --screen -o out");
  write("in/2025-01-04", "old:1:0\n");
  write("rules", "old f1\n");
  succeeds("profmill merge in --screen --remapping-file rules -o out");
}

TEST_F(Screening, AThinInputIsFlaggedAndUsed) {
  write("in/2025-01-04", profile_of("f{}", 4, 1000));
  write("in/2025-01-05", profile_of("f{}", 40, 12));
  write("in/2025-01-06", profile_of("f{}", 5, 100));
  const Result result = succeeds("tar -czf p in; profmill merge p --screen --report -");
  EXPECT_THAT(result.err, HasSubstr("2 thin inputs, the last being p/in/2025-01-05"));
  for (const Json& report :
       {Json::parse(result.out), Json::parse(output_of("profmill merge p --report -"))}) {
    std::string flags;
    for (const Json& input : report["inputs"]) flags += input.value("thin", false) ? 't' : '-';
    EXPECT_EQ(flags, "---tt-");
    EXPECT_EQ(report["samples"]["after"], 3 * 4000 + 4000 + 480 + 500);
  }
}

TEST_F(Screening, ShardsAndThreadsGiveTheSameBytes) {
  for (uint64_t day = 10; day < 22; ++day)
    write(fmt::format("many/s{}/2025-01-{}", day % 2, day),
          random_profile(day, {.functions = 20 + 5 * day, .probes = true}));
  write("many/s0/2025-01-09", "foreign:1:0\n 1: 1\n !CFGChecksum: 1\n");
  const std::string job =
      "profmill merge many --source-by '/(s.)/' --screen=10% --normalize --half-life 5 --max-age "
      "12 --failure-mode warn";
  succeeds(
      fmt::format("{0} -j 1 -o one --report one.json; {0} -j 9 -o nine; cmp one nine; for i in 0 1 "
                  "2; do {0} -o out --shard $i/3; "
                  "done; {0} -o out --join 3 --report out.json; cmp one out",
                  job));
  EXPECT_EQ(read_json("one.json")["inputs"][0]["status"], "invalid");
  EXPECT_EQ(read_json("out.json")["inputs"], read_json("one.json")["inputs"]);
  // The last shard's input sets the totals of the others too.
  fails(1,
        fmt::format("sed -i '1s/:[0-9]/:9/' many/s1/2025-01-21; echo >>many/s1/2025-01-21; {0} -o "
                    "out --shard 2/3; {0} -o out --join 3",
                    job),
        {"stale", "--shard 0/3"});
}

}  // namespace
}  // namespace profmill::test
