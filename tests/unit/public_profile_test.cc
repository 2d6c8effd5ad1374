#include "profmill/profile.h"
#include "profmill/report.h"
#include "profmill/run.h"
#include "support/job_test.h"
#include "support/raw_profile.h"

namespace profmill::test {
namespace {

using PublicProfile = JobTest;

TEST_F(PublicProfile, GivesFunctionsLinesAndInlinees) {
  write("in", small_profile);
  succeeds("profmill merge in -o p.zst");
  const Profile loaded = Profile::load(folder() / "p.zst");
  EXPECT_EQ(loaded.kind(), ProfileKind::sample);
  std::string seen;
  for (const FunctionView& function : loaded.functions()) {
    seen += fmt::format("{} {} {};", function.name, function.samples, function.head);
    for (const LineView& line : function.lines) {
      seen +=
          fmt::format(" {}.{}={}", line.position.offset, line.position.discriminator, line.samples);
      for (const CallView& call : line.calls)
        seen += fmt::format(">{}:{}", call.target, call.count);
    }
    for (const FunctionView& inlinee : function.inlinees)
      seen += fmt::format(" {}@{}={}", inlinee.name, inlinee.inlined_at.offset,
                          inlinee.lines.at(0).samples);
    seen += "\n";
  }
  EXPECT_EQ(seen, "main 300 10; 1.0=100 2.1=150>draw:90>idle:60 step@3=50\ndraw 90 9; 1.0=90\n");
  EXPECT_EQ(Profile::parse("[a:1 @ b]:1:0\n").function(0).context, "a:1 @ b");
  EXPECT_THROW(loaded.function(2), std::out_of_range);
}

TEST_F(PublicProfile, GivesCounters) {
  const Profile raw = Profile::parse(raw_profile());
  const FunctionView hottest = raw.function(0);
  EXPECT_EQ(hottest.name, "main");
  EXPECT_THAT(hottest.records.at(0).counters, testing::ElementsAre(5, 6));
  EXPECT_THROW(raw.write(folder() / "p.gcov"), UsageError);
}

TEST_F(PublicProfile, WritesWhatMergeWritesAndStaysAsItWas) {
  write("in", "f.part.0:8:1\n 1: 5\n 70000.1: 3\n 2: vtables v:1\n");
  const Profile loaded = Profile::load(folder() / "in");
  for (const char* name : {"p.gcov", "p.txt.gz", "p.txt"}) {
    EXPECT_EQ(loaded.write(folder() / name).empty(), name != std::string("p.gcov"));
    succeeds(fmt::format("mkdir -p o; profmill merge in -o o/{0}; cmp {0} o/{0}", name));
  }
  Warnings losses;
  write("in", small_profile);
  EXPECT_EQ(Profile::parse(small_profile).bytes({.use_md5 = true}, losses),
            output_of("profmill merge in --use-md5"));
  EXPECT_THROW(loaded.bytes({.gcc_release = 3}, losses), UsageError);
}

TEST_F(PublicProfile, ComparesAndShowsAsTheCommandsDo) {
  write("old", profile("f.llvm.1", 30) + profile("g", 10));
  write("new", profile("g", 30) + profile("f.llvm.2", 10));
  const Profile old_profile = Profile::parse(read("old"));
  const Difference difference =
      compare(old_profile, Profile::parse(read("new")), {.match_renamed = true});
  EXPECT_EQ(difference.comparison.function_overlap, 0.5);
  EXPECT_EQ(render(difference), output_of("profmill diff old new --match-renamed"));
  std::string shown;
  show(old_profile, {.everything = true}, [&](std::string_view text) { shown += text; });
  EXPECT_EQ(shown, output_of("profmill show old --all-functions"));
  EXPECT_EQ(old_profile.function(0).name, "f.llvm.1");
  EXPECT_THROW(compare(old_profile, Profile::parse(raw_profile())), Error);
}

TEST_F(PublicProfile, BadBytesSayWhereAndWhy) {
  EXPECT_THAT([] { Profile::parse("f:1:1\n oops\n"); },
              testing::ThrowsMessage<Error>(HasSubstr("(memory): line 2")));
  EXPECT_THAT([] { Profile::load("/nowhere"); },
              testing::ThrowsMessage<Error>(HasSubstr("/nowhere: ")));
}

TEST_F(PublicProfile, AnOutcomeRendersAsTheProgramsReport) {
  write("in", small_profile);
  const std::string path = folder() / "in";
  succeeds(fmt::format("profmill merge {} --keep 1 --report r.json --report r.md", path));
  const Outcome outcome = run({.inputs = {{path}}, .budgets = {.keep = 1}});
  write("own.json", report::to_json(outcome));
  write("own.md", report::to_markdown(outcome));
  succeeds("same own.json r.json; same own.md r.md");
}

}  // namespace
}  // namespace profmill::test
