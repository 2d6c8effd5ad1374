#include "support/program_test.h"
#include "support/random_profile.h"

namespace profmill::test {
namespace {

class ScriptCommands : public ProgramTest {
 protected:
  void agrees_with_script(const std::string& command, const std::string& arguments) const {
    const Result script = succeeds(fmt::format(R"(python3 "$SHARED"/reference/{}.py {})",
                                               replaced(command, "-", "_"), arguments));
    const Result ours = succeeds(fmt::format("profmill {} {}", command, arguments));
    EXPECT_NE(script.out, "");
    EXPECT_EQ(ours.out, script.out);
    EXPECT_EQ(ours.err, script.err);
  }
};

TEST_F(ScriptCommands, PrintTheScriptsBytes) {
  REQUIRE("$LLVM", "python3", "$SHARED");
  for (uint64_t seed = 0; seed < 4; ++seed) {
    const ProfileShape shape{.functions = 80, .probes = seed == 1, .vtables = seed == 2};
    write("cwp", random_profile(seed, shape));
    write("bench", random_profile(seed + 100, shape));
    succeeds(fmt::format("$LLVM merge --sample --text cwp bench -o in {}",
                         seed == 3 ? "--split-layout" : ""));
    agrees_with_script("remove-indirect-calls", "<in");
    agrees_with_script("remove-cold-functions", "--number 1000 <in");
    agrees_with_script("remove-cold-functions",
                       "--input in --number=25 --cwp cwp --benchmark bench");
  }
}

TEST_F(ScriptCommands, EmptyInputGivesEmptyOutput) {
  for (const char* command : {"remove-indirect-calls", "remove-cold-functions --number 5"}) {
    const Result result = succeeds(fmt::format("echo old >out; profmill {} --output out", command));
    EXPECT_EQ(result.err, "");
    EXPECT_EQ(read("out"), "");
  }
}

TEST_F(ScriptCommands, ReportWhereTheScriptDies) {
  write("in", "a:3:0\nb:2:0\nstray:1:0\n");
  write("cwp", "a:1:0\nb:1:0\ngone:9:0\n");
  write("bench", "");
  const Result result =
      succeeds("profmill remove-cold-functions --input in --number 1 --cwp cwp --benchmark bench");
  EXPECT_EQ(result.out, "a:3:0\n");
  EXPECT_EQ(result.err,
            "Retained 1/3 (33.3%) functions in the profile\n"
            "Retained 1/2 (50.0%) functions only appear in the CWP profile\n"
            "Retained 0/0 (100.0%) functions only appear in the benchmark profile\n"
            "Retained 0/0 (100.0%) functions appear in both CWP and benchmark profiles\n"
            "Retained 0/1 (0.0%) functions appear in neither profile\n");
}

TEST_F(ScriptCommands, RefuseWhatTheScriptsRefuse) {
  fails(2, "profmill remove-cold-functions", {"--number"});
  fails(2, "profmill remove-cold-functions --number 0", {"at least 1"});
  fails(2, "profmill remove-cold-functions --number 1 --cwp x", {"--benchmark"});
  fails(2, "profmill remove-indirect-calls file", {"--input"});
}

}  // namespace
}  // namespace profmill::test
