// One job on several machines.

#include <nlohmann/json.hpp>

#include "support/program_test.h"
#include "support/random_profile.h"
#include "support/raw_profile.h"

namespace profmill::test {
namespace {

constexpr std::string_view fallback = "merged them all itself";

class Shards : public ProgramTest {
 protected:
  void write_inputs(const ProfileShape& shape = {}) const {
    for (uint64_t seed = 0; seed < 9; ++seed)
      write(fmt::format("in/s{}/day-{}", seed % 3, seed), random_profile(seed, shape));
  }

  void run_shards(const std::string& command, size_t count) const {
    for (size_t i = count; i-- > 0;) succeeds(fmt::format("{} --shard {}/{}", command, i, count));
  }

  /// `command` writes to `out`. Returns what the join printed.
  std::string equals_one_machine(const std::string& command, size_t count) const {
    SCOPED_TRACE(command);
    const std::string reporting =
        command.ends_with(".toml") ? command : command + " --report r.json";
    succeeds("rm -rf out one; " + reporting + " && mv out one");
    const Json expected = read_json("r.json");
    run_shards(reporting, count);
    const Result join = succeeds(fmt::format("rm r.json; {} --join {}", reporting, count));
    succeeds("diff -r -x .profmill one out");
    Json joined = read_json("r.json");
    std::erase_if(joined["warnings"].get_ref<Json::array_t&>(), [](const Json& warning) {
      return warning.dump().find(fallback) != std::string::npos;
    });
    EXPECT_EQ(Json::diff(expected, joined), Json::array());
    return join.err;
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
    EXPECT_THAT(equals_one_machine(
                    fmt::format("profmill merge in --source-by 'in/(s.)/' {} -o out", options), 4),
                Not(HasSubstr(fallback)));
  }
}

TEST_F(Shards, ContextsAndConflictingChecksums) {
  write_inputs({.contexts = true, .probes = true});
  EXPECT_THAT(equals_one_machine("profmill merge in -o out", 3), HasSubstr(fallback));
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
  for (const char* options : {"--shard 2/2", "--shard 1", "--join 0", "--shard 0/2 --join 2"})
    fails(2, fmt::format("profmill merge in -o out {}", options), {"--"});
  fails(1, "echo f:1:0 | profmill merge - -o out --shard 0/1", {"pipe"});
}

}  // namespace
}  // namespace profmill::test
