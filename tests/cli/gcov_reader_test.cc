#include <nlohmann/json.hpp>

#include "support/gcov_bytes.h"
#include "support/program_test.h"

namespace profmill::test {
namespace {

class GcovReader : public ProgramTest {
 protected:
  GcovReader() { write("in", small_profile); }

  std::string in_version(const std::string& version) const {
    return output_of("profmill merge in --gcov-version " + version);
  }

  std::string with_module(const std::string& path, const std::string& imported) const {
    return gcov_with_module(in_version("legacy"), path, imported);
  }
};

TEST_F(GcovReader, GcovInputsGiveGcovOfTheirVersion) {
  for (const char* version : {"legacy", "1", "2", "3"}) {
    write("p", in_version(version));
    EXPECT_EQ(output_of("profmill merge p"), read("p"));
    EXPECT_EQ(output_of("profmill merge p --text"), small_profile);
  }
}

TEST_F(GcovReader, ProfileMergersCommandLineWorksAndTargetsAddUp) {
  write("a.fda", in_version("legacy"));
  succeeds(
      "profmill merge a.fda a.fda --output_file out -gcov_version 2; profmill merge a.fda "
      "-gcov_version=0x3430372a | cmp - a.fda");
  EXPECT_TRUE(read("out").starts_with("adcg\2"));
  EXPECT_THAT(output_of("profmill merge out --text"), HasSubstr("draw:180 idle:120"));
}

TEST_F(GcovReader, MalformedFilesOfAutofdoAreRecovered) {
  write("padded", replaced(in_version("1"), "adcg\1", "adcg\2"));
  EXPECT_EQ(output_of("profmill merge padded"), in_version("2"));
  write("early", gcov_version_3("a.c", std::nullopt));
  EXPECT_EQ(output_of("profmill merge early --text"), "f:9:7\n 1: 9\n");
}

TEST_F(GcovReader, CutsAreRefusedUnlessTheyEndASection) {
  const std::string whole = in_version("3");
  const size_t modules = whole.find(words({0xae000000}));
  for (size_t size = 1; size < whole.size(); size += size < modules + 30 ? 1 : 97) {
    write("cut", whole.substr(0, size));
    if (size == modules || size == modules + 12) {
      fails(0, "profmill merge cut", {"ends before its working set"});
    } else {
      fails(1, "profmill merge cut", {"cut: "});
    }
  }
}

TEST_F(GcovReader, LookAlikesAreRefusedByName) {
  write("coverage", "adcg*22B" + words({0, 0, 0}));
  fails(1, "profmill merge coverage", {".gcda"});
  write("newer", "adcg" + words({4, 0, 0}));
  fails(1, "profmill merge newer", {"version 4"});
  EXPECT_EQ(merged("adcg:1:1\n"), "adcg:1:1\n");
}

TEST_F(GcovReader, TheWorkingSetIsKeptWhileCountsAreUnchanged) {
  std::string file = in_version("2");
  const std::string mark = words({12345, 678, 0});
  write("p", file.replace(file.size() - mark.size(), mark.size(), mark));
  EXPECT_TRUE(output_of("profmill merge p --remove-indirect-calls").ends_with(mark));
  for (const char* change : {"p p", "--weighted-input=2,p", "p --keep 1"}) {
    EXPECT_FALSE(output_of(fmt::format("profmill merge {}", change)).ends_with(mark)) << change;
  }
}

TEST_F(GcovReader, ModulesAreCarriedInTheLegacyVersionOnly) {
  write("a", with_module("m.c", "x.c"));
  write("b", with_module("m.c", "b.c"));
  succeeds("profmill merge a -o same; cmp a same; profmill merge a b -o out");
  EXPECT_EQ(read("out.imports"), "m.c: b.c x.c\n");
  EXPECT_THAT(output_of("profmill show out --all-functions"), HasSubstr("arguments: -O2"));
  EXPECT_THAT(succeeds("profmill merge a --gcov-version 1 -o out").err,
              HasSubstr("cannot hold module groups"));
  EXPECT_EQ(read("out"), in_version("1"));
  EXPECT_EQ(read("out.imports"), "");
}

TEST_F(GcovReader, VersionThreeKeepsFilesAndTheEarliestTimestamp) {
  write("late", gcov_version_3("a.c", 200));
  write("early", gcov_version_3("a.c", 100));
  write("other", gcov_version_3("b.c", 0));
  const auto function_from = [&](const std::string& inputs) {
    return Json::parse(
        output_of("profmill merge " + inputs +
                  " | profmill show - --all-functions --format json"))["functions"][0];
  };
  EXPECT_EQ(function_from("late early")["file"], "a.c");
  EXPECT_EQ(function_from("late early other")["timestamp"], 100);
  EXPECT_FALSE(function_from("late other early").contains("file"));
  EXPECT_THAT(succeeds("profmill merge late --text").err,
              HasSubstr("source file names, nor timestamps"));
}

}  // namespace
}  // namespace profmill::test
