// When the machine fails a job, the job says so, and commits nothing that is not whole.

#include <unistd.h>

#include <atomic>
#include <numeric>

#include <nlohmann/json.hpp>
#include <tbb/task_group.h>

#include "support/job_test.h"
#include "support/random_profile.h"
#include "util/ordered_pipeline.h"
#include "util/parallel_sort.h"
#include "util/string_sort.h"
#include "util/threads.h"

namespace profmill::test {
namespace {

TEST(ParallelLoops, DoAllTheirWorkWithinACancelledTask) {
  constexpr size_t count = 20'000;
  std::atomic<size_t> visited = 0;
  size_t produced = 0;
  size_t consumed = 0;
  std::vector<size_t> numbers(count);
  std::iota(numbers.rbegin(), numbers.rend(), 0);
  std::vector<SortKey> keys;
  keys.reserve(count);
  for (const size_t number : numbers) keys.push_back({.word = number});

  with_threads(4, [&] {
    tbb::task_group outer;
    outer.run_and_wait([&] {
      outer.cancel();
      for_each_index(count, 1, [&](size_t) { ++visited; });
      sort_in_parallel(numbers);
      sort_by_word_then_text(keys);
      ordered_pipeline<size_t>(
          [&] { return produced < count ? std::optional(produced++) : std::nullopt; },
          [](size_t) {}, [&](size_t) { ++consumed; });
    });
  });
  EXPECT_EQ(visited, count);
  EXPECT_EQ(consumed, count);
  EXPECT_TRUE(std::ranges::is_sorted(numbers));
  EXPECT_TRUE(std::ranges::is_sorted(keys, {}, &SortKey::word));
}

class MemoryLimits : public JobTest {
 protected:
  /// Runs the command under the limit, in MiB of address space, and returns whether it succeeded.
  /// A failure must be orderly.
  bool runs_within(size_t limit, const std::string& command) const {
    succeeds("echo '{}' >r.json");
    const Result result =
        sh(fmt::format("ulimit -v {}; timeout 60 {} --report r.json", limit << 10, command));
    EXPECT_EQ(temporaries(), "");
    EXPECT_EQ(read_json("r.json")["status"], result.status == 0 ? "done" : "failed") << result.err;
    if (result.status == 0) return true;
    EXPECT_EQ(result.status, 1) << result.err;
    EXPECT_THAT(result.err, HasSubstr("out of memory"));
    return false;
  }
};

TEST_F(MemoryLimits, NoLimitLeavesAnOutputThatDiffersFromACleanRuns) {
  write("in/large", random_profile(0, {.functions = 150'000}));
  for (uint64_t seed = 1; seed <= 30; ++seed)
    write(fmt::format("in/small-{}", seed), random_profile(seed));
  succeeds("xz -9 <in/small-1 >in/small-wide.xz");
  const std::string batch = "profmill batch in -j 2 --compress gzip --failure-mode warn --out-dir ";
  succeeds(batch + "clean");
  size_t failures = 0;
  size_t successes = 0;
  for (size_t limit = 170; successes < 2 && limit < 4000; limit += limit / 12) {
    SCOPED_TRACE(limit);
    succeeds("rm -rf out; mkdir out");
    ++(runs_within(limit, batch + "out") ? successes : failures);
    succeeds("for file in $(ls out); do cmp out/$file clean/$file; done");
    succeeds(batch + "out; diff -r clean out");
  }
  EXPECT_GT(failures, 0);
  EXPECT_GT(successes, 0);
}

TEST_F(MemoryLimits, AMergeKeepsItsOldOutputAtAnyThreadCount) {
  succeeds("seq 3000000 | sed 's/.*/f&:1:0/' >in");
  write("out", "old");
  for (const int threads : {1, 2, 64})
    EXPECT_FALSE(runs_within(290, fmt::format("profmill merge in -j {} -o out", threads)));
  EXPECT_EQ(read("out"), "old");
}

using MachineFailures = JobTest;

TEST_F(MachineFailures, NoInputIsSkippedForALackOfFileDescriptors) {
  REQUIRE("strace");
  for (const char* folder : {"a", "b"}) write(fmt::format("in/{}/p", folder), "f:1:0\n");
  // A real limit would strike wherever the threads happen to be.
  for (const char* path : {"in/b", "in/b/p"}) {
    const Result result =
        sh(fmt::format("ASAN_OPTIONS=detect_leaks=0 strace -f -o /dev/null -P {} -e "
                       "inject=openat:error=EMFILE profmill merge in --failure-mode warn -o out",
                       path));
    EXPECT_EQ(result.status, 1) << result.err;
    EXPECT_THAT(result.err, HasSubstr("Too many open files"));
    EXPECT_THAT(result.err, Not(HasSubstr("skipped")));
    EXPECT_FALSE(exists("out"));
  }
}

TEST_F(MachineFailures, AJobThatCannotStartStillReports) {
  write("in", small_profile);
  for (const char* options : {"-f gone", "in -r gone", "in --join 2"}) {
    fails(1, fmt::format("echo '{{}}' >r.json; profmill merge {} -o out --report r.json", options),
          {"error"});
    EXPECT_EQ(read_json("r.json")["status"], "failed") << options;
  }
}

class Replacing : public JobTest {
 protected:
  Replacing() {
    write("in", profile("f", 1));
    write("bad", "oops");
    write("o/p.txt", "an old output that is longer than the new one");
  }
};

TEST_F(Replacing, TheNewFileIsSyncedBeforeItsRename) {
  REQUIRE("strace");
  EXPECT_EQ(output_of("ASAN_OPTIONS=detect_leaks=0 strace -f -o calls profmill merge in -o o/p.txt;"
                      "grep -oE ' (fsync|rename)\\(' calls | tr -d '(' | xargs"),
            "fsync rename\n");
}

TEST_F(Replacing, TheOwnerAndGroupStay) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can give a file away";
  EXPECT_EQ(output_of("chown 123:456 o/p.txt; chmod 640 o/p.txt; profmill merge in -o o/p.txt;"
                      "stat -c '%u:%g %a' o/p.txt"),
            "123:456 640\n");
  EXPECT_EQ(output_of("setpriv --bounding-set=-chown --groups=456 profmill merge in -o o/p.txt;"
                      "stat -c '%u:%g %a' o/p.txt"),
            "0:456 640\n");
}

TEST_F(Replacing, AWritableFileInAReadOnlyFolderIsOverwrittenOnceTheResultIsWhole) {
  succeeds("chmod 555 o");
  fails(1, fmt::format("{}profmill merge in bad -o o/p.txt", unprivileged), {"bad"});
  EXPECT_THAT(read("o/p.txt"), HasSubstr("an old output"));
  succeeds(fmt::format("{}profmill merge in -o o/p.txt", unprivileged));
  EXPECT_EQ(read("o/p.txt"), profile("f", 1));
  fails(1, fmt::format("ln o/p.txt twin; {}profmill merge in in -o o/p.txt", unprivileged),
        {"Permission denied"});
  EXPECT_EQ(read("twin"), profile("f", 1));
  succeeds("chmod 755 o");
}

TEST_F(Replacing, ABindMountedFileIsOverwritten) {
  if (sh("unshare -rm true").status != 0) {
    ASSERT_FALSE(oracles_are_required()) << "mounts are not allowed";
    GTEST_SKIP() << "mounts are not allowed";
  }
  succeeds(
      "touch mounted; unshare -rm sh -c 'mount --bind o/p.txt mounted; profmill merge in --text -o "
      "mounted'");
  EXPECT_EQ(read("o/p.txt"), profile("f", 1));
  EXPECT_EQ(temporaries(), "");
}

using Listings = JobTest;

TEST_F(Listings, AreCompressedByTheirSuffixAndEndQuietly) {
  write("in", random_profile(1, {.functions = 3000}));
  for (const char* command : {"show in --all-functions", "diff in in"}) {
    EXPECT_EQ(output_of(fmt::format("profmill {} -o x.gz; gzip -dc x.gz", command)),
              output_of(fmt::format("profmill {}", command)));
  }
  EXPECT_EQ(succeeds("profmill show --all-functions in | head -1").err, "");
}

}  // namespace
}  // namespace profmill::test
