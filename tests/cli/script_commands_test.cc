#include "support/fixtures/script_commands.h"

namespace profmill::test {
namespace {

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
