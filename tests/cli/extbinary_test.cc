#include "support/fixtures/extbinary.h"

namespace profmill::test {
namespace {

TEST_F(Extbinary, AMixOfFlaggedAndUnflaggedBinariesIsReported) {
  succeeds("profmill merge in -o plain; profmill merge in --profile-isfs -o fs");
  EXPECT_THAT(succeeds("profmill merge plain fs -o out").err,
              HasSubstr("1 input (such as fs) and not in 1 (such as plain)"));
  EXPECT_THAT(output_of("profmill show out"), HasSubstr("flow-sensitive"));
  EXPECT_THAT(succeeds("profmill merge in fs -o out").err, Not(HasSubstr("warning")));
}

TEST_F(Extbinary, OlderSectionOrdersAreRead) {
  // Before LLVM 12 the offset table was listed after the functions, or was missing.
  std::string bytes = output_of("profmill merge in");
  std::swap_ranges(&bytes[type_of(offsets)], &bytes[type_of(functions)],
                   &bytes[type_of(functions)]);
  write("old", bytes);
  EXPECT_EQ(output_of("profmill merge old --text"), small_profile);
}

TEST_F(Extbinary, RawBinaryCutsAndLimitsAreRefused) {
  const std::string whole = output_of("profmill merge in --binary");
  for (size_t size = 1; size < whole.size(); ++size) {
    write("cut", whole.substr(0, size));
    fails(1, "profmill merge cut", {"cut: "});
  }
  fails(2, "echo '[f]:1:1' | profmill merge - --binary", {"contexts", "--extbinary"});
  fails(2, "echo '[f]:1:1' | profmill merge - --split-layout", {"contexts", "nest"});
}

TEST_F(Extbinary, FilesPipesAndCodecsGetTheSameBytes) {
  write("in", random_profile(3, {.functions = 5000}));
  for (const char* options : {"", "--binary", "--split-layout", "--compress-all-sections"}) {
    succeeds(fmt::format(R"(
      profmill merge in {0} -o file; profmill merge in {0} -o file.zst
      profmill merge in {0} | cmp - file; zstd -dc file.zst | cmp - file
      echo old >appended; profmill merge in {0} >>appended; tail -c +5 appended | cmp - file)",
                         options));
  }
}

TEST_F(Extbinary, APipeGetsNothingOfARefusedProfile) {
  write("in", random_profile(3, {.functions = 5000}) + "last:0:0\n 70000.1: 0\n");
  for (const char* format : {"--extbinary", "--binary"}) {
    const Result result = sh(fmt::format("profmill merge in {}", format));
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("70000"));
    EXPECT_EQ(result.out.size(), 0U);
  }
}

TEST_F(Extbinary, NumbersOfChildrenMayTakeSeveralBytes) {
  for (const int children : {127, 128, 16383, 16384}) {
    std::string text = "f:9:1\n";
    for (int i = 0; i < children; ++i) text += fmt::format(" {0}: {0}\n", i);
    for (int i = 0; i < children; ++i) text += fmt::format(" {0}: g:{0}\n", i);
    write("in", text);
    EXPECT_TRUE(output_of("profmill merge in | profmill merge - --text") == text) << children;
  }
}

TEST_F(Extbinary, EveryCutIsRefused) {
  const std::string whole = output_of("profmill merge in");
  for (size_t size = 1; size < whole.size(); ++size) {
    write("cut", whole.substr(0, size));
    fails(1, "profmill merge cut", {"cut: "});
  }
  write("joined", whole + whole);
  fails(1, "profmill merge joined", {"offset", "follow the last section"});
}

TEST_F(Extbinary, AWrongOffsetTableIsRefused) {
  edit(output_of("profmill merge in").size() - 1, 1);
  fails(1, "profmill merge edited", {"offset table", "'draw'"});
}

TEST_F(Extbinary, NewerFormatsAreRefusedByName) {
  const auto refuses = [&](size_t offset, char byte, std::string_view phrase) {
    edit(offset, byte);
    fails(1, "profmill merge edited", {"edited: offset", phrase});
  };
  fails(1, "(cat in; echo '[DataAccessProfiles]') | profmill merge -", {"line 8", "data-access"});
  refuses(9, 105, "composite");
  refuses(type_of(functions), 33, "composite");
  refuses(high_flags_of(names), 8, "Eytzinger");
  refuses(high_flags_of(offsets), 2, "Eytzinger");
  refuses(high_flags_of(summary), 64, "flag bit 38");
}

TEST_F(Extbinary, AnUnknownMinorSectionIsReported) {
  edit(type_of(contexts), 9);
  const Result result = succeeds("profmill merge edited --text");
  EXPECT_EQ(result.out, small_profile);
  EXPECT_THAT(result.err, HasSubstr("unknown type 9"));
}

TEST_F(Extbinary, ALineOffsetThatLlvmCouldNotReadIsRefused) {
  write("far", "f:1:1\n 65536.1: 1\n");
  fails(1, "profmill merge far -o out", {"65536", "--text"});
  EXPECT_FALSE(exists("out"));
}

}  // namespace
}  // namespace profmill::test
