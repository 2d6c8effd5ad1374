#include "support/program_test.h"
#include "support/random_profile.h"

namespace profmill::test {
namespace {

class Extbinary : public ProgramTest {
 protected:
  Extbinary() { write("in", small_profile); }

  /// Rows of the section table in the default layout, and the fields of a row.
  enum Row : uint8_t { summary, names, contexts, offsets, functions, symbols, metadata };
  static size_t type_of(Row row) { return 18 + 32 * size_t{row}; }
  static size_t high_flags_of(Row row) { return type_of(row) + 12; }

  /// Writes `in` as extbinary with one byte changed, to the file `edited`.
  void edit(size_t offset, char byte) const {
    std::string bytes = output_of("profmill merge in");
    bytes.at(offset) = byte;
    write("edited", bytes);
  }

  std::string sections_of(const std::string& file) const {
    return output_of("$LLVM show --sample --show-sec-info-only " + file);
  }
};

TEST_F(Extbinary, MergesToTheSameBytesAsLlvm) {
  REQUIRE("$LLVM");
  for (uint64_t seed = 0; seed < 5; ++seed) {
    write("a", random_profile(seed, {.functions = seed == 0 ? 20000U : 40U}));
    write("b.txt", random_profile(seed + 50));
    succeeds(
        "$LLVM merge --sample b.txt -o b; for format in text extbinary; do"
        " $LLVM merge --sample --$format a --weighted-input=3,b -o theirs;"
        " profmill merge --$format a --weighted-input=3,b | cmp - theirs; done;"
        "profmill merge theirs | cmp - theirs");
  }
}

TEST_F(Extbinary, FlagsAndSymbolsSurviveInAnyOrder) {
  REQUIRE("$LLVM");
  write("symbols", "cold_b\ncold_a\n");
  succeeds(
      "$LLVM merge --sample in -o flagged --profile-isfs --gen-partial-profile --prof-sym-list "
      "symbols");
  for (const char* inputs : {"flagged in", "in flagged"}) {
    succeeds(fmt::format("profmill merge {} -o out", inputs));
    EXPECT_THAT(sections_of("out"), HasSubstr("partial,fs-discriminator"));
    EXPECT_THAT(output_of("$LLVM show --sample --show-prof-sym-list out"),
                HasSubstr("cold_a\ncold_b\n"));
  }
  const std::string warning = succeeds("profmill merge flagged flagged --text").err;
  for (const char* lost : {"partial", "symbol list (2 names)", "flow-sensitive"})
    EXPECT_THAT(warning, HasSubstr(lost));
}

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

TEST_F(Extbinary, RealClangAppliesTheCounts) {
  REQUIRE("clang-22");
  write("p.c",
        "volatile int v;\nvoid other(void) { v = 0; }\n__attribute__((noinline)) static void "
        "local(int x) {\n"
        "  if (x)\n    v = 1;\n  else\n    other();\n}\nvoid entry(int x) {\n  local(x);\n}\n");
  const std::string clang =
      "clang-22 -O1 -g -funique-internal-linkage-names -S -emit-llvm p.c -o - ";
  const std::string local =
      output_of(clang + "| grep -o '_ZL5locali[^(\"]*' | sort -u | tr -d '\\n'");
  write("in", random_profile(1, {.functions = 500}) + "entry:777:776\n 1: 777\n" + local +
                  ":1110:554\n 1: 555\n 2: 500\n 4: 55\n");
  for (const char* options :
       {"", "--use-md5", "--compress-all-sections", "--split-layout --use-md5", "--binary"}) {
    const std::string ir = output_of(fmt::format(
        "profmill merge in {} -o p.afdo; {} -fprofile-sample-use=p.afdo", options, clang));
    EXPECT_THAT(ir, HasSubstr("function_entry_count\", i64 777")) << options;
    EXPECT_THAT(ir, HasSubstr("function_entry_count\", i64 555")) << options;
  }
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

TEST_F(Extbinary, LayoutsSurvive) {
  REQUIRE("$LLVM");
  for (const char* layout : {"--compress-all-sections", "--split-layout"}) {
    succeeds(fmt::format(
        "$LLVM merge --sample in -o theirs {}; profmill merge theirs | cmp - theirs", layout));
  }
}

TEST_F(Extbinary, HashesStayHashesAndMergeWithNames) {
  REQUIRE("$LLVM");
  succeeds(
      "$LLVM merge --sample in --use-md5 -o md5; $LLVM merge --sample in in --use-md5 -o twice");
  const std::string expected = output_of("$LLVM merge --sample twice --text -o -");
  for (const char* inputs : {"md5 md5", "md5 in", "in md5", "in <(profmill merge md5 --text)"}) {
    succeeds(fmt::format("profmill merge {} -o out", inputs));
    EXPECT_THAT(sections_of("out"), HasSubstr("fixlenmd5"));
    EXPECT_EQ(output_of("$LLVM merge --sample out --text -o -"), expected);
  }
}

TEST_F(Extbinary, HashesMatchOnlyWholeNames) {
  REQUIRE("$LLVM");
  succeeds("$LLVM merge --sample in --use-md5 -o md5");
  EXPECT_EQ(output_of("profmill merge md5 --no-function main --text | cut -d: -f2-"),
            "90:9\n 90\n");
  EXPECT_EQ(output_of("profmill merge md5 --function '^draw$' --text | cut -d: -f2-"),
            "90:9\n 90\n");
  fails(2, "profmill merge md5 --function 'dr.*'", {"MD5"});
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
  refuses(9, 104, "version 104");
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
