// Resuming, joining and pruning trust nothing that has changed since it was stored.

#include <nlohmann/json.hpp>

#include "support/job_test.h"

namespace profmill::test {
namespace {

class StoredResults : public JobTest {
 protected:
  StoredResults() {
    write("in/a.txt", profile("f", 10));
    write("in/b.txt", profile("g", 20));
  }

  std::string outputs() const { return output_of("cd out; find * -type f | sort | xargs"); }
  Json listed(const char* key) const { return read_json("r.json")[key]; }

  const std::string job = "profmill batch in --out-dir out --report r.json";
  const std::string old_files = "$SOURCE/tests/data/release-0.1.0";
};

TEST_F(StoredResults, AChangedBaselineMakesTheGateRunAgain) {
  const std::string gated = job + " --baseline base --min-overlap 90%";
  succeeds("cp -r in base; " + gated);
  EXPECT_THAT(succeeds(gated).err, HasSubstr("2 up to date"));
  write("base/a.txt", profile("h", 10));
  fails(3, gated, {"out/a.txt is not written", "1 up to date"});
  succeeds("rm base/a.txt; " + gated);
  write("base/a.txt", profile("h", 10));
  fails(3, gated, {"out/a.txt is not written"});
}

TEST_F(StoredResults, OutputsThatAreTheirOwnBaselineStayUpToDate) {
  const std::string gated = job + " --baseline out --min-overlap 90%";
  succeeds("mkdir out; " + gated + " --shard 0/1; " + gated + " --join 1");
  EXPECT_THAT(succeeds(gated).err, HasSubstr("2 up to date"));
}

TEST_F(StoredResults, TheJoinChecksEachOutputAndBaseline) {
  const std::string filter = job + " --no-function x --baseline base --min-overlap 1%";
  const std::string shards = fmt::format("{0} --shard 0/2; {0} --shard 1/2", filter);
  succeeds("mkdir base");
  for (const char* damage : {": >out/a.txt", "rm out/a.txt", "echo f:11:1 >base/a.txt",
                             "profmill batch in --out-dir out --extbinary"}) {
    succeeds(fmt::format("cp in/* base; {}; {} --join 2; {}", shards, filter, damage));
    fails(1, filter + " --join 2", {"run --shard "});
    EXPECT_EQ(listed("status"), "failed") << damage;
  }
}

TEST_F(StoredResults, TheRecordedDigestIsOfTheBytesThatWereRead) {
  // The job waits at the first pipe: after it has looked at the state, but before it reads a.txt.
  succeeds(R"(
    mkfifo 0 1
    job="profmill batch 0 1 in --out-dir out -j 1 --max-memory 1"
    feed() { { eval "$1"; echo p:1:0; } >0; echo p:1:0 >1; wait $!; }
    $job & feed :
    cp in/a.txt first; echo second:1:0 >in/a.txt
    $job & feed 'echo third:1:0 >in/a.txt'
    grep third out/a.txt
    echo second:1:0 >in/a.txt
    $job & feed :)");
  EXPECT_EQ(read("out/a.txt"), "second:1:0\n");
}

TEST_F(StoredResults, ShardsAndWholeRunsResumeFromEachOther) {
  succeeds(fmt::format("{0} --shard 0/2; {0} --shard 1/2", job));
  EXPECT_THAT(succeeds(job).err, HasSubstr("2 up to date"));
  const std::string inodes = output_of("ls -i out");
  EXPECT_EQ(output_of(job + " --shard 0/1; ls -i out"), inodes);
  fails(1, "flock -s out/.profmill/lock " + job, {"another batch"});
}

TEST_F(StoredResults, StaleOutputsAreListedAndPrunedIfUnchanged) {
  write("in/sub/c.txt", profile("h", 1));
  write("out/foreign.txt", "not ours");
  succeeds(job + "; rm -r in/b.txt in/sub; echo edited >>out/b.txt");
  for (int run = 0; run < 2; ++run) {
    EXPECT_THAT(succeeds(job).err, HasSubstr("2 stale outputs"));
    EXPECT_EQ(listed("stale"), Json({"out/b.txt", "out/sub/c.txt"}));
  }
  EXPECT_THAT(output_of(job + " --prune --dry-run"), HasSubstr("to be removed: out/sub/c.txt"));
  EXPECT_THAT(succeeds(job + " --prune").err, HasSubstr("changed since"));
  EXPECT_EQ(listed("stale"), Json({"out/b.txt"}));
  EXPECT_EQ(listed("removed"), Json({"out/sub/c.txt"}));
  EXPECT_EQ(output_of("ls out | xargs"), "a.txt b.txt foreign.txt\n");
}

TEST_F(StoredResults, TheJoinPrunes) {
  succeeds(fmt::format("{0} --shard 0/1; rm in/b.txt; {0} --shard 0/1; {0} --join 1 --prune", job));
  EXPECT_EQ(outputs(), "a.txt\n");
}

TEST_F(StoredResults, NothingIsPrunedForAnInputThatIsBadOrOutOfReach) {
  write("more/c.txt", profile("h", 1));
  const std::string lenient = job + " more --failure-mode warn --prune";
  succeeds(lenient + "; mv more unmounted");
  EXPECT_THAT(succeeds(lenient).err, HasSubstr("the files of more are not known"));
  succeeds("mv unmounted more; echo oops >in/a.txt; ln -sf gone in/b.txt; " + lenient);
  EXPECT_EQ(outputs(), "a.txt b.txt c.txt\n");
}

TEST_F(StoredResults, ANewSuffixSupersedesTheOldFile) {
  const std::string grouped = job + " --group-by '([ab])\\.'";
  succeeds(grouped + "; profmill merge in/a.txt -o in/a.afdo; " + grouped);
  EXPECT_EQ(outputs(), "a.afdo b.txt\n");
  fails(3, grouped + " --gcov --min-functions 2", {"gates"});
  EXPECT_EQ(outputs(), "a.afdo b.txt\n");
  succeeds("rm -r in/a.afdo out; " + job + "; " + job + " --compress zstd");
  EXPECT_EQ(outputs(), "a.txt.zst b.txt.zst\n");
}

TEST_F(StoredResults, JobsThatShareAFolderLeaveEachOthersOutputs) {
  write("j.toml",
        "out-dir = 'out'\nprune = true\ninputs = ['in']\ngroup-by = '([ab])\\.'\n"
        "[[job]]\ntext = true\n[[job]]\ngcov = true\n");
  for (const char* options : {"", "", "--job 1", "--job 2"}) {
    EXPECT_THAT(succeeds(fmt::format("profmill run j.toml {}", options)).err,
                Not(HasSubstr("stale")));
    EXPECT_EQ(outputs(), "a.gcov a.txt b.gcov b.txt\n");
  }
}

TEST_F(StoredResults, StateOfTheFirstReleaseIsRecognisedAndItsWorkRedone) {
  succeeds(fmt::format(
      "mkdir -p out/.profmill; cp in/* out; cp {}/state out/.profmill; rm in/b.txt", old_files));
  const std::string said = succeeds(job).err;
  EXPECT_THAT(said, HasSubstr("is from an older profmill"));
  EXPECT_THAT(said, HasSubstr("Wrote 1 output"));
  EXPECT_EQ(listed("stale"), Json({"out/b.txt"}));
  EXPECT_THAT(succeeds(job + " --prune").err, HasSubstr("1 up to date"));
  EXPECT_EQ(outputs(), "a.txt\n");
}

TEST_F(StoredResults, PartsOfTheFirstReleaseAreRecognisedAndTheirWorkRedone) {
  for (const auto& [command, part] :
       {std::pair<std::string, const char*>("profmill merge in -o m.txt", "merge"),
        {job, "batch"}}) {
    succeeds(fmt::format("{} --parts p --shard 1/2; cp {}/{}.part p/0-of-2.part", command,
                         old_files, part));
    EXPECT_THAT(succeeds(command + " --parts p --join 2").err,
                HasSubstr("p/0-of-2.part is from an older profmill"));
  }
  EXPECT_EQ(read("m.txt"), profile("g", 20) + profile("f", 10));
  succeeds("diff -r -x .profmill in out");
}

TEST_F(StoredResults, ADryRunShowsTheNamesThatTheRunWrites) {
  write("in/c.1", ":ir\nmain\n1\n1\n5\n");
  write("in/b.README", "not a profile");
  succeeds(
      "profmill merge in/a.txt -o in/a.afdo; profmill merge in/b.txt --gcov -o in/b.2; rm "
      "in/b.txt");
  const std::string grouped = job + " --group-by '([abc])\\.' --compress xz --failure-mode warn";
  const std::string planned = output_of(grouped + " --dry-run | sed -n 's,^out/,,p' | xargs");
  EXPECT_EQ(planned, "a.afdo.xz b.gcov.xz c.proftext.xz\n");
  succeeds(grouped);
  EXPECT_EQ(outputs(), planned);
}

TEST_F(StoredResults, TheWarningsOfOutputsAddUp) {
  write("in/a.txt", "f:10:0\n 1: 1\ng:10:0\n 1: 1\n");
  write("in/b.txt", "f:10:0\n 1: 1\n");
  for (int run = 0; run < 2; ++run) {
    EXPECT_THAT(succeeds(job + " --gcov").err,
                HasSubstr("out/a.txt and 1 more: gcov stores no totals: 3 totals"));
    const Json total = listed("warning_totals").at(0);
    EXPECT_EQ(total["kind"], "gcov-totals");
    EXPECT_EQ(total["counts"], Json({{"totals", 3}}));
  }
}

}  // namespace
}  // namespace profmill::test
