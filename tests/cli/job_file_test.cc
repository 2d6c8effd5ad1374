#include <nlohmann/json.hpp>

#include "support/program_test.h"

namespace profmill::test {
namespace {

class JobFile : public ProgramTest {
 protected:
  JobFile() { write("jobs/in", small_profile); }

  void refuses(const std::string& text, std::initializer_list<std::string_view> phrases) const {
    write("jobs/j.toml", "inputs = ['in']\n" + text);
    fails(2, "profmill run jobs/j.toml", phrases);
    EXPECT_EQ(output_of("ls -A jobs | xargs"), "in j.toml\n");
  }
};

TEST_F(JobFile, SaysWhatTheCommandLineSaysWithPathsFromItsFolder) {
  write("jobs/list", "5,in\n");
  write("jobs/j.toml",
        "\xEF\xBB\xBFinputs = 'in'\r\nweighted-input = ['2,in']\r\nsource = "
        "['s=3,in']\r\ninput-files = 'list'\r\n"
        "remove_indirect_calls = true\r\nredact-icf = true\r\nkeep = 1\r\nfor-gcc = 11\r\noutput = "
        "'new/p'\r\n");
  succeeds(
      "profmill run jobs/j.toml; profmill merge --weighted-input=11,jobs/in "
      "--remove-indirect-calls --keep 1 --for-gcc 11 | cmp - jobs/new/p");
}

TEST_F(JobFile, JobsRunInOrderAndInheritTheTop) {
  write("jobs/j.toml",
        "keep = 1\ntext = true\n[[job]]\nname = 'first'\ninputs = ['in']\nkeep = 2\noutput = 'a'\n"
        "[[job]]\ninputs = ['a']\nout-dir = 'b'\n");
  EXPECT_THAT(output_of("profmill run jobs/j.toml --dry-run"), HasSubstr("jobs/a\n  < jobs/in"));
  EXPECT_FALSE(exists("jobs/a"));
  succeeds("profmill run jobs/j.toml --job first");
  EXPECT_FALSE(exists("jobs/b"));
  EXPECT_EQ(succeeds("profmill run jobs/j.toml --force --quiet -j 1").err, "");
  EXPECT_EQ(read("jobs/a"), small_profile);
  EXPECT_THAT(read("jobs/b/a"), Not(HasSubstr("draw:90:9")));
}

TEST_F(JobFile, AFailureStopsOnlyTheJobsThatDependOnIt) {
  write("jobs/a", "stale:1:0\n");
  write("jobs/j.toml",
        "[[job]]\ninputs = ['gone']\noutput = 'a'\n[[job]]\ninputs = ['a']\noutput = "
        "'b'\n[[job]]\ninputs = ['in']\noutput = 'c'\n");
  fails(1, "profmill run jobs/j.toml", {"jobs/gone", "job 2 is not run"});
  EXPECT_FALSE(exists("jobs/b"));
  EXPECT_TRUE(exists("jobs/c"));
}

TEST_F(JobFile, MistakesAreNamedWithTheirLineBeforeAnythingRuns) {
  refuses("kep = 3", {"j.toml: line 2", "'kep'", "did you mean keep"});
  refuses("\nkeep = '3'", {"line 3", "'keep' must be a whole number"});
  refuses("keep = -3", {"line 2", "at least 1"});
  refuses("text = 1", {"line 2", "true or false"});
  refuses("function = ['a',\n 3]", {"line 3", "a string"});
  refuses("keep = ", {"line 2"});
  refuses("group-by = 'x'", {"line 2", "does not apply to a merge"});
  refuses("[[job]]\noutput = 'a'\n[[job]]\nfunction = '('", {"line 4", "regular expression"});
}

/// nights_test.cc runs the one that needs a month of inputs.
TEST_F(JobFile, EveryExampleRuns) {
  succeeds(
      R"(cp -r "$SOURCE"/configs .; rm -rf configs/out; rm configs/nightly.toml; for job in configs/*.toml; do profmill run $job; done)");
  EXPECT_EQ(read_json("configs/out/chromeos.json")["functions"]["after"], 200);
  EXPECT_EQ(read_json("configs/out/libraries.json")["outputs"].size(), 3);
  EXPECT_TRUE(read("configs/out/gcc-16.afdo").starts_with("adcg\3"));
}

}  // namespace
}  // namespace profmill::test
