#include <nlohmann/json.hpp>

#include "support/program_test.h"
#include "util/buffer.h"

namespace profmill::test {
namespace {

using namespace std::string_literals;

std::string words(std::initializer_list<uint32_t> values) {
  Buffer bytes;
  for (const uint32_t value : values) bytes.append_u32(value);
  return std::string(bytes.view());
}

class GcovReader : public ProgramTest {
 protected:
  GcovReader() { write("in", small_profile); }

  std::string in_version(const std::string& version) const {
    return output_of("profmill merge in --gcov-version " + version);
  }

  /// A legacy file in which the module `path` imports `imported`; both have three letters.
  std::string with_module(const std::string& path, const std::string& imported) const {
    const std::string module = words({1}) + path + '\0' +
                               words({0, 1, 64, 1, 0, 0, 0, 0, 0, 1, 1}) + imported + '\0' +
                               words({1}) + "-O2\0"s;
    return replaced(in_version("legacy"), words({0xae000000, 1, 0}),
                    words({0xae000000, 15, 1}) + module);
  }

  /// Version 3, with one function `f` from `file`.
  static std::string version_3(const std::string& file, std::optional<uint32_t> timestamp) {
    return "adcg" + words({3, 0, 0xaa000000, 0, 1, 4}) + file + '\0' + words({2, 1}) + '\0' +
           words({0xffffffff, 2}) + "f\0"s + words({0, 0xac000000, 0, 1, 7, 0}) +
           (timestamp ? words({*timestamp, 0}) : "") + words({1, 1, 0, 0x10000, 0, 9, 0}) +
           words({0xae000000, 0, 0, 0xaf000000, 384}) + std::string(1536, '\0');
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
  write("early", version_3("a.c", std::nullopt));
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
  write("coverage", "adcg*22B" + words({0, 0}));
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
  write("late", version_3("a.c", 200));
  write("early", version_3("a.c", 100));
  write("other", version_3("b.c", 0));
  const auto function_from = [&](const std::string& inputs) {
    return Json::parse(output_of("profmill merge " + inputs +
                                 " | profmill show - --all-functions --json"))["functions"][0];
  };
  EXPECT_EQ(function_from("late early")["file"], "a.c");
  EXPECT_EQ(function_from("late early other")["timestamp"], 100);
  EXPECT_FALSE(function_from("late other early").contains("file"));
  EXPECT_THAT(succeeds("profmill merge late --text").err,
              HasSubstr("source file names, nor timestamps"));
}

}  // namespace
}  // namespace profmill::test
