// The shared runs of GCC 9 to 16 and Clang, and what their programs' own merges left.

#include <nlohmann/json.hpp>

#include "support/program_test.h"

namespace profmill::test {
namespace {

class GcdaSamples : public ProgramTest {
 protected:
  /// `gives EXPECTED ARGUMENT...` merges into `out`. The runtime writes a site's values in any
  /// order, so its files are compared by what they hold.
  Result with_samples(const std::string& script) const {
    return succeeds(R"(test -d cases || { cp -r "$SHARED"/data/gcda/* .; chmod -R u+w .; }
      held() { profmill show --all-functions --format json "$1"; }
      gives() { rm -rf out; profmill merge "${@:2}" -o out; diff <(held $1) <(held out) >&2; }
      )" + script);
  }
};

TEST_F(GcdaSamples, EachReleaseGivesWhatItsRuntimeGives) {
  REQUIRE("$SHARED");
  with_samples(R"(for d in gcc*; do
      gives $d/expected/abc $d/{a,b,c}
      for f in main.gcda sub/work.gcda; do test $(wc -c <out/$f) = $(wc -c <$d/expected/abc/$f); done
      gives $d/expected/2a3b --weighted-input=2,$d/a --weighted-input=3,$d/b
      for i in 0 1; do profmill merge $d/{a,b,c} -o $d/joined --shard $i/2; done
      profmill merge $d/{a,b,c} -o $d/joined --join 2; diff <(held $d/joined) <(held $d/expected/abc)
    done
    profmill merge gcc12/b -o b; profmill merge gcc12/{b,main-only} -o some
    profmill merge gcc12/{a,b} -o all; cmp {b,some}/sub/work.gcda; cmp {all,some}/main.gcda)");
}

/// Clang's runtime counts a second run only in the first file that it writes.
TEST_F(GcdaSamples, ClangsFilesKeepTheirShape) {
  REQUIRE("$SHARED");
  EXPECT_EQ(with_samples(R"(cd clang22; profmill merge a b -o out
    for f in main.gcda sub/work.gcda; do cmp -l {out,expected/ab}/$f | awk '{ print $2, $3 }' || true; done)")
                .out,
            "2 1\n");
}

TEST_F(GcdaSamples, AFullSiteKeepsTheSameValuesInAnyOrder) {
  REQUIRE("$SHARED");
  EXPECT_THAT(with_samples(R"(gives gcc12/{expected/wide,wide1,wide2}; mv out first
                              gives gcc12/{expected/wide,wide2,wide1}; diff -r first out)")
                  .err,
              HasSubstr("dropped 18 rarer ones"));
  EXPECT_THAT(output_of("profmill show --all-functions out"), HasSubstr("total 800 (cut)"));
}

TEST_F(GcdaSamples, AStreamGetsItsSummaryAndMayHoldSeveralRuns) {
  REQUIRE("$SHARED");
  with_samples(R"(for d in gcc13 gcc16; do
      rm -rf out; profmill merge $d/a.stream -o out
      diff <(held out) <(held $d/expected/stream | sed 's/"runs": 0/"runs": 1/; s/"sum_max": 0/"sum_max": 41/')
      profmill merge --weighted-input=2,$d/a.stream -o $d/twice
      cat $d/a.stream{,} | gzip | gives $d/twice -
    done
    profmill merge gcc16/a.stream --exclude 'main*' -o some; test ! -e some/main.gcda
    sed 's|\./sub#w|../sub#|' gcc16/a.stream >escaping; head -c -3 gcc16/a.stream >cut)");
  fails(1, "profmill merge escaping -o e", {"escaping", "../sub#ork.gcda"});
  fails(1, "profmill merge cut -o e", {"cut short"});
}

TEST_F(GcdaSamples, OddRunsThatFit) {
  REQUIRE("$SHARED");
  const auto warnings_with = [&](const std::string& second, const char* expected = "second") {
    return with_samples(fmt::format("cd cases; profmill merge base {} -o out; diff -r out "
                                    "expected/base-{} >&2",
                                    second, expected))
        .err;
  };
  EXPECT_THAT(warnings_with("second"), Not(HasSubstr("warning")));
  EXPECT_THAT(warnings_with("rebuilt"), HasSubstr(".gcno"));
  warnings_with("big-endian");
  warnings_with("placeholder", "placeholder");
  with_samples(R"(cd cases; gives expected/base-placeholder placeholder base
    gives big-endian big-endian; diff -r out big-endian)");
  EXPECT_THAT(with_samples("gives cases/huge cases/huge; profmill merge cases/huge{,} -o out").err,
              ::testing::AllOf(HasSubstr("counts stop"), HasSubstr("sum_max")));
  const Json huge = Json::parse(output_of("profmill show out --format json"))["objects"][0];
  EXPECT_EQ(huge["largest_count"], INT64_MAX);
  EXPECT_EQ(huge["sum_max"], UINT32_MAX);
  EXPECT_EQ(huge["runs"], 2);
  EXPECT_THAT(output_of("profmill diff cases/base cases/second"),
              ::testing::AllOf(HasSubstr("overlap: 83.558%"), HasSubstr("604 old, 2,710 new")));
}

TEST_F(GcdaSamples, ARunThatDoesNotFitAddsNothing) {
  REQUIRE("$SHARED");
  with_samples("cp -r cases/second old");
  for (const auto& [run, cause] : {std::pair("moved", "line checksum"),
                                   {"changed", "flow checksum"},
                                   {"added", "functions, not"},
                                   {"cut", "cut short"},
                                   {"empty", "is empty"}}) {
    fails(1, fmt::format("profmill merge cases/base cases/{} -o old", run),
          {fmt::format("cases/{}: sub/work.gcda", run), cause});
    with_samples(fmt::format(R"(diff -r old cases/second; cd cases
      job='base second {0} {0} base --failure-mode warn'
      profmill merge base second base -o good; gives good $job --report one.json
      for i in 0 1; do profmill merge $job -o out --shard $i/2; done
      profmill merge $job -o out --join 2 --report joined.json
      diff -r good out; same one.json joined.json)",
                             run));
  }
}

}  // namespace
}  // namespace profmill::test
