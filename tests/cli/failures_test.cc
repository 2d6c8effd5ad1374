// Failure modes and gates.

#include <nlohmann/json.hpp>

#include "support/program_test.h"
#include "support/random_profile.h"

namespace profmill::test {
namespace {

/// Two good files, and four bad ones that start like them.
class Failures : public ProgramTest {
 protected:
  Failures() {
    write("in/a-good", "f:1:0\n");
    write("in/b-syntax", "f:10:0\nghost:10:0\n oops\n");
    write("in/c-empty", "");
    write("in/d-foreign", "\x89PNG\r\n\x1a\n");
    write("in/z-good", "f:2:0\n");
    succeeds("echo f:100:0 | zstd | head -c -2 >in/e-cut");
  }

  std::string statuses() const {
    const Json report = read_json("r.json");
    std::string text;
    for (const Json& input : report["inputs"]) {
      text += input["status"].get<std::string>()[0];
      EXPECT_EQ(input.contains("error"), input["status"] == "invalid");
    }
    return text;
  }
};

TEST_F(Failures, ByDefaultAnyBadInputFailsTheMerge) {
  fails(1, "profmill merge in -o out --report r.json", {"in/b-syntax: line 3"});
  EXPECT_FALSE(exists("out"));
  EXPECT_EQ(statuses(), "oissis");
}

TEST_F(Failures, LenientModesSkipAndListEveryKindOfBadInput) {
  for (const char* option :
       {"--failure-mode warn", "--failure-mode=all", "--max-invalid 5", "--max-invalid 72%"}) {
    fails(0, fmt::format("profmill merge in missing {} -o out.txt --report r.json -q", option),
          {"b-syntax", "c-empty", "d-foreign", "e-cut", "missing"});
    EXPECT_EQ(read("out.txt"), "f:3:0\n");
    EXPECT_EQ(statuses(), "oiiiioi");
  }
}

TEST_F(Failures, TooManyBadInputsOrNoGoodOneStillFail) {
  fails(1, "profmill merge in --max-invalid 3 -o out", {"4 of 6 inputs are invalid"});
  fails(1, "profmill merge in --max-invalid 66% -o out", {"--max-invalid"});
  fails(1, "profmill merge in/c-empty missing --failure-mode warn --allow-empty -o out",
        {"no input is valid"});
  fails(1, "profmill batch in --exclude '*good' --failure-mode all --out-dir none",
        {"no input is valid"});
  fails(2, "profmill merge in --failure-mode any --max-invalid 1", {"--failure-mode warn"});
  EXPECT_FALSE(exists("out"));
}

TEST_F(Failures, ABatchWritesTheGoodOutputsInEveryMode) {
  for (const auto& [option, status] : {std::pair("--failure-mode any", 1),
                                       {"--failure-mode warn", 0},
                                       {"--failure-mode all", 0},
                                       {"--max-invalid 3", 1}}) {
    fails(status,
          fmt::format("rm -rf out; profmill batch in {} --out-dir out --report r.json", option),
          {"b-syntax: line 3", "e-cut"});
    EXPECT_EQ(output_of("ls out | xargs"), "a-good z-good\n");
    EXPECT_EQ(statuses(), "oiiiio");
  }
}

TEST_F(Failures, AThinGroupIsNotWritten) {
  for (int i = 0; i < 20; ++i) write(fmt::format("healthy/{}", i), "f:1:0\n");
  fails(1, "profmill batch in healthy --group-by '^[a-z]+' --max-invalid 20% --out-dir out",
        {"out/in is not written", "4 of 6"});
  EXPECT_EQ(output_of("ls out"), "healthy.txt\n");
}

class Gates : public ProgramTest {
 protected:
  Gates() {
    write("in/a", "f:90:0\n 1: 90\ng:10:0\n 1: 10\n");
    write("in/b", "f:50:0\n 1: 50\nh:50:0\n 1: 50\n");
  }

  void decides(const std::string& job, const std::string& passing, const std::string& refused,
               std::string_view phrase) const {
    write("out", "old");
    fails(3, fmt::format("profmill merge {} {} -o out --report r.json", job, refused), {phrase});
    EXPECT_EQ(read("out"), "old");
    EXPECT_EQ(read_json("r.json")["status"], "refused");
    succeeds(fmt::format("profmill merge {} {} -o out", job, passing));
    EXPECT_NE(read("out"), "old");
  }
};

TEST_F(Gates, EachRefusesJustPastItsLimit) {
  decides("in", "--min-functions 3", "--min-functions 4", "3 functions");
  decides("in --function none", "--allow-empty", "", "empty");
  decides("--source a=in/a --source b=in/b --keep 1", "--min-retained 50%", "--min-retained 50.01%",
          "'b' keeps 50.000%");
  decides("in/a --baseline in/b", "--min-overlap 42%", "--min-overlap 42.01%", "42.000%");
  fails(2, "profmill merge in --min-overlap 5%", {"--baseline"});
  fails(2, "profmill merge in --min-retained 0.9", {"99.5%"});
  fails(1, "profmill merge in --baseline gone --min-overlap 5%", {"gone"});
}

TEST_F(Gates, YesterdaysOutputIsABaselineInAnyFormat) {
  write("in/a", "f.llvm.7:90:0\n 1.65537: 90\n");
  for (const char* format : {"--gcov", "--use-md5"}) {
    succeeds(fmt::format(
        "profmill merge in {0} -o p; profmill merge in in {0} -o p --baseline p --min-overlap 100%",
        format));
  }
}

TEST_F(Gates, ABatchRefusesOutputByOutput) {
  succeeds("profmill batch in --out-dir out; cp in/b in/a; echo f:1:0 >>in/b");
  fails(3, "profmill batch in --out-dir out --baseline out --min-overlap 90%",
        {"out/a is not written"});
  EXPECT_THAT(read("out/a"), HasSubstr("f:90"));
  EXPECT_THAT(read("out/b"), HasSubstr("f:51"));
}

}  // namespace
}  // namespace profmill::test
