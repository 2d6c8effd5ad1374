// Temporal traces, and the order that comes from them.

#include "support/program_test.h"

namespace profmill::test {
namespace {

class Traces : public ProgramTest {
 protected:
  /// A profile of one run, or of `runs`, in which each of these functions has a record.
  static std::string run_of(const std::vector<std::string>& called, int runs = 1) {
    std::string text = fmt::format(":ir\n:temporal_prof_traces\n1\n{}\n1\n", runs);
    for (const std::string& name : called) text += name + ",";
    for (const std::string& name : called) text += fmt::format("\n{}\n1\n1\n1\n", name);
    return text;
  }

  /// Each run calls `main`, and a function of its own number.
  void write_runs(int count) const {
    for (int i = 100; i < 100 + count; ++i)
      write(fmt::format("runs/{}", i), run_of({"main", fmt::format("f{}", i)}));
  }

  std::string traces_of(const std::string& arguments) const {
    return output_of(fmt::format("profmill merge {} --text | grep ',$' || true", arguments));
  }
};

TEST_F(Traces, PassThroughBothFormatsWithTheirWeights) {
  write("a", run_of({"main", "a.c;f"}));
  write("b", run_of({"main", "g"}, 7));
  write("plain", ":ir\nmain\n1\n1\n1\n");
  EXPECT_THAT(output_of("profmill merge plain a --weighted-input=3,b | profmill merge - --text"),
              HasSubstr("Traces:\n2\n# Temporal Profile Trace Stream Size:\n8\n# Weight:\n1\n"
                        "main,a.c;f,\n# Weight:\n3\nmain,g,\n\n"));
  EXPECT_EQ(traces_of("a --temporal-profile-max-trace-length 1"), "main,\n");
  EXPECT_EQ(traces_of("a --temporal-profile-max-trace-length 0"), "");
  fails(2, "profmill merge a --indexed-version 9 -o out", {"temporal traces", "10 or more"});
}

TEST_F(Traces, TheSampleIsFairAndTheSameHoweverTheJobIsRun) {
  write_runs(300);
  const std::string kept = traces_of("runs");
  EXPECT_EQ(std::ranges::count(kept, '\n'), 100);
  for (const char* third : {"f1", "f2", "f3"}) {
    const int count =
        std::stoi(output_of(fmt::format("profmill merge runs --text | grep -c '^main,{}'", third)));
    EXPECT_THAT(count, ::testing::AllOf(::testing::Gt(20), ::testing::Lt(47))) << third;
  }
  EXPECT_THAT(succeeds("profmill merge runs -j 1 -o one").err,
              HasSubstr("100 temporal traces out of 300"));
  succeeds(R"(profmill merge runs -j 8 -o many; cmp one many
    tar --sort=name -cf sorted.tar runs; profmill merge sorted.tar -o many; cmp one many
    tar -cf mixed.tar $(ls -r runs/*); profmill merge mixed.tar -o many; cmp one many
    for i in 0 1 2; do profmill merge runs --shard $i/3 -o joined; done
    profmill merge runs --join 3 -o joined; cmp one joined)");
}

TEST_F(Traces, ATraceThatStandsForManyRunsIsMoreLikelyToStay) {
  write_runs(100);
  write("old", run_of({"main", "old"}, 1'000'000));
  EXPECT_EQ(traces_of("runs old --temporal-profile-trace-reservoir-size 1"), "main,old,\n");
}

TEST_F(Traces, FollowFiltersBudgetsAndRenaming) {
  write("a", run_of({"main", "/ci/17/a.c;f", "z"}));
  write("rules", "z y\n");
  EXPECT_EQ(traces_of("a --no-function '^z'"), "main,/ci/17/a.c;f,\n");
  EXPECT_EQ(traces_of("a --keep 1"), "/ci/17/a.c;f,\n");
  EXPECT_EQ(traces_of("a -r rules --path-prefix-map /ci/17=src"), "main,src/a.c;f,y,\n");
  write("idle", ":ir\n:temporal_prof_traces\n1\n1\n1\nf,\nf\n1\n1\n0\ng\n1\n1\n0\n");
  EXPECT_EQ(output_of("profmill merge idle --sparse --text | grep '^[fg]'"), "f,\nf\n");
}

TEST_F(Traces, KeepNoRedactedNameEvenAsAHash) {
  write("a",
        ":ir\n:temporal_prof_traces\n1\n1\n1\nSecret,main,Unrecorded,"
        "\nmain\n1\n1\n1\nSecret\n1\n1\n1\n");
  fails(3, "profmill merge a -o all; profmill check all --absent '^Unrecorded$' >&2",
        {"temporal trace"});
  succeeds(R"(profmill merge a --redact 'Secret|Unrecorded' -o out
    profmill check out --absent 'Secret|Unrecorded'
    profmill merge a a --redact Secret --shard 0/1 --parts parts -o out; ! grep -r Secret parts)");
  EXPECT_EQ(traces_of("out"), "main,\n");
}

TEST_F(Traces, OrderListsEachTracedSymbolOnce) {
  write("a", run_of({"main", "a.c;f", "g"}));
  EXPECT_EQ(output_of("profmill order a | grep -v Mach-O"),
            "# Ordered 3 functions\nmain\n# a.c\nf\ng\n");
  write("plain", ":ir\nmain\n1\n1\n1\n");
  EXPECT_THAT(output_of("profmill order --help >help; profmill order plain"),
              ::testing::StartsWith("# Ordered 0 functions\n"));
  fails(2, "profmill order a --num-test-traces 1", {"number of traces"});
  write("samples", small_profile);
  fails(1, "profmill order samples", {"samples: it is a sample profile"});
}

}  // namespace
}  // namespace profmill::test
