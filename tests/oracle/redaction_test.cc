#include "support/fixtures/redaction.h"

namespace profmill::test {
namespace {

TEST_F(Redacting, ClangAndGccTakeTheResult) {
  REQUIRE("clang-22", "gcc-12");
  write("p.c",
        "volatile int v;\nvoid Secret(void) { v = 1; }\n"
        "void pub(int x) {\n  if (x)\n    v = 2;\n  v = 3;\n}\n"
        "void (*volatile pick)(void) = Secret;\nvoid (*volatile call)(int) = pub;\n"
        "int main(void) { for (int i = 0; i < 75; ++i) pick(), call(i); }\n");
  write("in/a", "Secret:900:900\n 0: 900\npub:1400:500\n 1: 500\n 2: 400 Secret:7\n 3: 500\n");
  const std::string clang = "clang-22 -O1 -g -S -emit-llvm p.c -o - -Werror ";
  EXPECT_THAT(output_of("profmill merge in --redact Secret -o out/p.afdo;" + clang +
                        "-fprofile-sample-use=out/p.afdo"),
              testing::ContainsRegex("function_entry_count\", i64 50[01]"));
  EXPECT_THAT(output_of("clang-22 -O1 -g -fprofile-generate p.c -o p; LLVM_PROFILE_FILE=raw ./p;"
                        "profmill merge raw --redact Secret -o out/p;" +
                        clang + "-fprofile-use=out/p"),
              HasSubstr("\"branch_weights\", i32 1, i32 74}"));
  EXPECT_THAT(
      output_of(
          "profmill merge in --redact Secret --for-gcc 12 -o out/p.gcov; gcc-12 -O2 -g -S p.c "
          "-fauto-profile=out/p.gcov -fdump-ipa-afdo-details-blocks=dump; cat dump"),
      HasSubstr("count 400 (auto FDO"));
  EXPECT_EQ(leaks_in("out"), "");
}

}  // namespace
}  // namespace profmill::test
