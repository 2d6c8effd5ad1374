#include <sstream>

#include <nlohmann/json.hpp>

#include "support/program_test.h"

namespace profmill::test {
namespace {

class CommandLine : public ProgramTest {
 protected:
  CommandLine() { write("in", small_profile); }
};

TEST_F(CommandLine, OptionsTakeOneDashOrTwoAndAnyPlace) {
  for (const char* arguments :
       {"-sample -text -output=out in", "in --output out --text=true -j2",
        "-o=out --text -j 2 -- in", "-weighted-input 1,in -text -o out -num-threads=1"}) {
    EXPECT_EQ(output_of(fmt::format("rm -f out; profmill merge {}; cat out", arguments)),
              small_profile);
  }
}

TEST_F(CommandLine, WrongUsageExitsWithTwo) {
  fails(2, "profmill", {"Usage"});
  fails(2, "profmill frobnicate", {"unknown command"});
  fails(2, "profmill merge", {"no input"});
  fails(2, "profmill merge in -outptu=x", {"unknown option --outptu; did you mean --output?"});
  fails(2, "profmill merge in --kee 3", {"unknown option --kee"});
  fails(2, "profmill merge in --keep", {"needs a value"});
  fails(2, "profmill merge in --keep -1", {"--keep", "'-1'"});
  fails(2, "profmill merge in --keep 1 --keep 2", {"twice"});
  fails(2, "profmill merge --weighted-input=0,in", {"at least 1"});
  fails(2, "profmill merge --source in", {"NAME=PATH"});
  fails(2, "profmill merge in --text --gcov", {"one format"});
  fails(2, "profmill merge in --text --gcov-version 1", {"--gcov"});
  fails(2, "profmill merge in --use-md5 -o p.txt", {"--use-md5", "--extbinary"});
  fails(2, "profmill merge in --gcov --compress-all-sections", {"--extbinary"});
  fails(2, "profmill merge in --for-gcc 16 --gcov-version 2", {"version 3"});
  fails(2, "profmill merge in --for-gcc 5", {"7 to 16"});
  fails(2, "profmill merge in --generate-merged-base-profiles", {"nest"});
  fails(2, "profmill merge in --report r.xls", {".json"});
  fails(2, "profmill merge in -o r.json --report ./r.json", {"overwrite"});
  EXPECT_EQ(output_of("ls -A"), "in\n");
}

TEST_F(CommandLine, NumbersAreDecimal) {
  EXPECT_EQ(merged("f:1:0\n", "--weighted-input=010,in"), "f:11:0\n");
}

TEST_F(CommandLine, TheOutputNamePicksTheFormat) {
  succeeds("for o in p.txt p.proftext p.gcov p.afdo p.txt.gz; do profmill merge in -o $o; done");
  EXPECT_EQ(read("p.txt"), small_profile);
  EXPECT_EQ(read("p.proftext"), small_profile);
  EXPECT_EQ(output_of("zcat p.txt.gz"), small_profile);
  EXPECT_TRUE(read("p.gcov").starts_with("adcg\2"));
  EXPECT_TRUE(read("p.afdo").starts_with("\x84\xe4"));
}

TEST_F(CommandLine, ATerminalGetsText) {
  REQUIRE("script");
  EXPECT_THAT(output_of("script -qec 'profmill merge in' /dev/null"), HasSubstr("main:300:10"));
}

TEST_F(CommandLine, QuietAndTimings) {
  EXPECT_EQ(succeeds("profmill merge in --keep 1 -o out --quiet").err, "");
  const std::string timings =
      succeeds("profmill merge in in --keep 1 -o out --quiet --timings").err;
  for (const char* stage : {"load", "fold", "keep", "write", "total"})
    EXPECT_THAT(timings, HasSubstr(stage));
}

TEST_F(CommandLine, ASlowJobShowsItsProgress) {
  REQUIRE("script");
  // The second input arrives only once a progress line has been seen.
  const std::string job =
      "rm -f log one two; mkfifo one two; (cat in >one; until grep -qs 'MiB/s' log; do sleep 0.1; "
      "done; cat in >two) & ";
  EXPECT_THAT(output_of(job + "profmill merge one two -o out 2>log; cat log"),
              ::testing::ContainsRegex("^1 of 2 inputs, .* left\n"));
  EXPECT_THAT(output_of(job + "TERM=xterm script -qfec 'profmill merge one two -o out' log"),
              ::testing::ContainsRegex("\r1 of 2 inputs, [^\n]* left *\r"));
}

TEST_F(CommandLine, ColourIsForTerminalsThatWantIt) {
  REQUIRE("script");
  EXPECT_THAT(sh("TERM=xterm NO_COLOR= script -qec 'profmill merge gone' /dev/null").out,
              HasSubstr("\x1b["));
  EXPECT_THAT(sh("TERM=xterm NO_COLOR=1 script -qec 'profmill merge gone' /dev/null").out,
              ::testing::StartsWith("profmill: error: gone"));
}

TEST_F(CommandLine, JsonLogsHaveOneObjectPerLine) {
  const Json error = Json::parse(sh("profmill merge --wrong --log-format json").err);
  EXPECT_EQ(error["level"], "error");
  std::istringstream lines(
      succeeds("profmill merge in '\"gone' --failure-mode warn --keep 1 -o out --log-format=json")
          .err);
  std::string levels;
  for (std::string line; std::getline(lines, line);)
    levels += Json::parse(line)["level"].get<std::string>() + " ";
  EXPECT_EQ(levels, "info info info warning ");
}

TEST_F(CommandLine, HelpGoesToStandardOutput) {
  EXPECT_THAT(output_of("profmill --help"), HasSubstr("remove-cold-functions"));
  EXPECT_THAT(output_of("profmill merge --help"), HasSubstr("--redact-icf[=N]"));
  EXPECT_THAT(output_of("profmill --version"), ::testing::StartsWith("profmill "));
}

}  // namespace
}  // namespace profmill::test
