// One job on several machines.

#include <random>

#include <nlohmann/json.hpp>

#include "support/program_test.h"
#include "support/random_profile.h"
#include "support/raw_profile.h"

namespace profmill::test {
namespace {

class Shards : public ProgramTest {
 protected:
  void write_inputs(const ProfileShape& shape = {}) const {
    for (uint64_t seed = 0; seed < 9; ++seed)
      write(fmt::format("in/s{}/day-{}", seed % 3, seed), random_profile(seed, shape));
  }

  void run_shards(const std::string& command, size_t count) const {
    for (size_t i = count; i-- > 0;) succeeds(fmt::format("{} --shard {}/{}", command, i, count));
  }

  /// `command` writes to `out`.
  void equals_one_machine(const std::string& command, size_t count) const {
    SCOPED_TRACE(command);
    const std::string reporting =
        command.ends_with(".toml") ? command : command + " --report r.json";
    const Result alone = succeeds("rm -rf out one; " + reporting + " && mv out one");
    const Json expected = read_report("r.json");
    run_shards(reporting, count);
    const Result join = succeeds(fmt::format("rm r.json; {} --join {}", reporting, count));
    succeeds("same -x .profmill one out");
    EXPECT_EQ(Json::diff(expected, read_report("r.json")), Json::array());
    EXPECT_EQ(join.err, alone.err);
  }
};

TEST_F(Shards, AMergeEqualsOneMachineAtAnyCount) {
  write_inputs({.attributes = true, .vtables = true});
  for (const size_t count : {1U, 2U, 4U, 12U})
    equals_one_machine("profmill merge in --keep 9 -o out", count);
}

TEST_F(Shards, BudgetsSharesAndSourcesSeeTheWhole) {
  write_inputs();
  for (const char* options :
       {"--keep 7 --fair", "--share s0=50 --share s1=30 --share s2=20", "--gcov --redact-icf",
        "--match-renamed --use-md5", "--function '[a-m]' --remove-indirect-calls --text"}) {
    equals_one_machine(fmt::format("profmill merge in --source-by 'in/(s.)/' {} -o out", options),
                       4);
  }
}

TEST_F(Shards, ConflictingChecksums) {
  for (const bool contexts : {false, true}) {
    write_inputs({.contexts = contexts, .probes = true, .attributes = true});
    for (const size_t count : {2U, 3U, 7U}) {
      equals_one_machine("profmill merge in -o out", count);
      EXPECT_GT(read_json("r.json")["conflicts"]["records"], 0);
      equals_one_machine("profmill merge in --source-by 'day-([0-4])' --share inputs=50 -o out",
                         count);
    }
  }
}

TEST_F(Shards, OnlyTheInputsThatConflictAreReadAgain) {
  for (int i = 0; i < 6; ++i)
    write(fmt::format("in/{}", i),
          fmt::format("f:1:0\n 1: 1\n !CFGChecksum: {}\n", i == 5 ? 2 : 1));
  // The conflict within the last shard is settled as it would be on one machine.
  run_shards("profmill merge in -o out", 3);
  EXPECT_THAT(succeeds("profmill merge in -o out --join 3 --timings").err, Not(HasSubstr("load")));

  REQUIRE("strace");
  succeeds("mv in/5 in/3a");
  equals_one_machine("profmill merge in -o out", 3);
  // Each input is opened to plan and to check its digest.
  EXPECT_EQ(
      output_of(
          "ASAN_OPTIONS=detect_leaks=0 strace -f -e openat -o calls profmill merge in -o out "
          "--join 3; grep -o '\"in/[^\"]*' calls | sort | uniq -c | awk '$1 > 2 { print $2 }'"),
      "\"in/3a\n\"in/4\n");
}

/// Its functions differ in shape between calls, and some have huge counters or full sites.
std::string awkward_counters(std::mt19937_64& random) {
  std::string text = ":ir\n";
  for (int function = 0; function < 12; ++function) {
    if (random() % 4 == 0) continue;
    const uint64_t counters = random() % 6 == 0 ? 2 : 1;
    text += fmt::format("f{}\n{}\n{}\n", function, random() % 2, counters);
    for (uint64_t i = 0; i < counters; ++i)
      text += fmt::format("{}\n", random() % 3 << (function * 62 / 11));
    const uint64_t values = function < 2 ? 150 : random() % 3;
    text += fmt::format("1\n1\n1\n{}\n", values);
    for (uint64_t i = 0; i < values; ++i)
      text += fmt::format("{}:{}\n", 4 * i + random() % 4, 1 + random() % 3);
  }
  return text;
}

TEST_F(Shards, CountersThatConflictOverflowOrFillTheirSites) {
  for (uint64_t seed = 0; seed < 6; ++seed) {
    std::mt19937_64 random(seed);
    for (int input = 0; input < 8; ++input)
      write(fmt::format("in/{}", input), awkward_counters(random));
    equals_one_machine("profmill merge in --source-by 'in/([0-2])' --keep 9 -o out", 2 + seed % 3);
    EXPECT_THAT(read("r.json"), testing::AllOf(HasSubstr("values-cut"), HasSubstr("mismatch")));
  }
}

TEST_F(Shards, WarningsCountInputsAndNotParts) {
  write("p", small_profile);
  succeeds(
      "mkdir in; for i in 1 3 5; do profmill merge p -o in/$i; profmill merge p --profile-isfs -o "
      "in/$((i + 1)); done");
  equals_one_machine("profmill merge in -o out", 2);
  EXPECT_THAT(read("r.json"), HasSubstr("flow-sensitive in 3 inputs"));
}

TEST_F(Shards, TheJobsOfAFileShareOnePartsFolder) {
  write_inputs();
  write(
      "jobs/j.toml",
      "inputs = ['../in']\n[[job]]\nkeep = 3\noutput = '../out/a'\n[[job]]\nout-dir = '../out/b'\n"
      "[[job]]\nkeep = 5\noutput = '../out/c'\n"
      "[[job]]\ninputs = ['../out/a', '../out/b']\noutput = '../out/d'\nreport = '../r.json'\n");
  equals_one_machine("profmill run --parts parts jobs/j.toml", 3);
  EXPECT_EQ(output_of("ls jobs parts | xargs"), "jobs: j.toml parts: job-1 job-2 job-3\n");
}

TEST_F(Shards, SlurmReadsALinkedJobFileAsRunDoes) {
  write("here/in", "here:1:0\n");
  write("there/in", "there:1:0\n");
  write("there/j.toml", "inputs = ['in']\noutput = 'out.txt'\n");
  write("bin/sbatch", "#!/bin/sh\ncd / && SLURM_ARRAY_TASK_ID=0 bash && echo 1\n");
  succeeds(
      "chmod +x bin/sbatch; ln -s ../there/j.toml here; PATH=$PWD/bin:$PATH "
      "$SOURCE/scripts/profmill-slurm here/j.toml 1");
  EXPECT_EQ(read("here/out.txt"), "here:1:0\n");
}

TEST_F(Shards, InstrumentationProfiles) {
  for (uint64_t i = 0; i < 5; ++i)
    write(fmt::format("in/{}", i), raw_profile({.first_counter = 10 * i}));
  equals_one_machine("profmill merge in -o out", 3);
  write("in/5", ":ir\nmain\n1\n3\n1\n2\n3\n");
  equals_one_machine("profmill merge in -o out", 3);
}

TEST_F(Shards, BadInputsAreCountedOverAllShards) {
  write_inputs();
  write("in/s0/bad", "oops\n");
  write("in/s2/bad", "oops\n");
  equals_one_machine("profmill merge in --max-invalid 2 -o out", 3);
  run_shards("profmill merge in --max-invalid 1 -o strict", 3);
  fails(1, "profmill merge in --max-invalid 1 -o strict --join 3", {"2 of 11"});
  EXPECT_FALSE(exists("strict"));
}

TEST_F(Shards, GatesWaitForTheJoin) {
  write("in/a", "f:1:0\n");
  write("in/b", "g:1:0\n");
  equals_one_machine("profmill merge in --min-functions 2 -o out", 2);
  run_shards("profmill merge in --min-functions 3 -o thin", 2);
  fails(3, "profmill merge in --min-functions 3 -o thin --join 2", {"2 functions"});
  EXPECT_FALSE(exists("thin"));
}

TEST_F(Shards, BatchesAndJobFiles) {
  write_inputs();
  equals_one_machine("profmill batch in --keep 5 --out-dir out", 4);
  equals_one_machine("profmill batch in --group-by 'in/(s.)/' --out-dir out", 2);
  write("job.toml", "inputs = ['in']\nkeep = 5\noutput = 'out'\nreport = 'r.json'\n");
  equals_one_machine("profmill run job.toml", 2);
}

TEST_F(Shards, ABatchIsBalancedBySize) {
  write("in/large", random_profile(1, {.functions = 900}));
  for (int i = 0; i < 5; ++i) write(fmt::format("in/small-{}", i), "f:1:0\n");
  EXPECT_EQ(output_of("profmill batch in --out-dir out --shard 0/2; ls out"), "large\n");
}

TEST_F(Shards, AMissingStaleOrDamagedPartIsAnError) {
  write_inputs();
  write("out", "old");
  const std::string job = "profmill merge in -o out --parts parts";
  succeeds(job + " --shard 0/2");
  fails(1, job + " --join 2", {"--shard 1/2"});
  succeeds(job + " --shard 1/2");
  fails(1, job + " --join 2 --no-function x", {"stale"});
  succeeds("cp -r parts good; truncate -s -3 parts/*");
  fails(1, job + " --join 2", {"parts/"});
  succeeds("cp good/* parts; echo late:1:0 >>in/s2/day-8");
  fails(1, job + " --join 2", {"stale"});
  EXPECT_EQ(read("out"), "old");
}

TEST_F(Shards, WrongUsage) {
  write_inputs();
  for (const auto& [options, cause] : {std::pair("--shard 2/2", "from 0 to 1"),
                                       {"--shard 1", "expected I/N"},
                                       {"--join 0", "--join: expected a whole number"},
                                       {"--shard 0/2 --join 2", "not both"}})
    fails(2, fmt::format("profmill merge in -o out {}", options), {cause});
  fails(1, "echo f:1:0 | profmill merge - -o out --shard 0/1", {"pipe"});
}

}  // namespace
}  // namespace profmill::test
