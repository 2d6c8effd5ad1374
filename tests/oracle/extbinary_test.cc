#include "support/fixtures/extbinary.h"

namespace profmill::test {
namespace {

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

TEST_F(Extbinary, LayoutsSurvive) {
  REQUIRE("$LLVM");
  succeeds(
      "$LLVM merge --sample in -o theirs --split-layout; profmill merge theirs | cmp - theirs");
  succeeds(
      R"($LLVM merge --sample in -o theirs --compress-all-sections; profmill merge theirs -o ours
    $LLVM merge --sample ours --compress-all-sections -o back; cmp back theirs)");
  EXPECT_THAT(sections_of("ours"), HasSubstr("compressed"));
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

}  // namespace
}  // namespace profmill::test
