#include "support/fixtures/instr_formats.h"

namespace profmill::test {
namespace {

TEST_F(InstrFormats, ClangAndLlvmCovTakeOurMerge) {
  REQUIRE("$LLVM", "clang-22", "llvm-cov-22");
  write("p.c",
        "int odd(int x) { return x + 1; }\nint even(int x) { return x - 1; }\nint (*volatile "
        "pick[2])(int) = {even, odd};\n"
        "int main(int argc, char **argv) {\n  int sum = 0;\n  for (int i = 0; i < 1000 * argc; "
        "++i) {\n"
        "    if (i % 4 == 0 && argc > 1) sum += pick[0](i); else sum += pick[1](i);\n  }\n  return "
        "sum == 0;\n}\n");
  const std::string record =
      "rm -f *.profraw; LLVM_PROFILE_FILE=1.profraw ./p; LLVM_PROFILE_FILE=2.profraw ./p two;"
      "profmill merge -o ours *.profraw; $LLVM merge -j 1 -o theirs *.profraw;";
  for (const char* kind : {"profile", "profile-instr"}) {
    const std::string code =
        output_of(fmt::format("clang-22 -O1 -f{0}-generate p.c -o p; {1} use() {{ clang-22 -O1 "
                              "-fno-inline -Werror -f{0}-use=$1 -S -emit-llvm p.c -o -; }};"
                              "use ours >a; use theirs >b; cmp a b; cat a",
                              kind, record));
    EXPECT_THAT(code, HasSubstr("function_entry_count\", i64 2500"));
  }
  EXPECT_THAT(
      output_of("clang-22 -fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc p.c -o p;" +
                record +
                "report() { llvm-cov-22 report p --show-mcdc-summary -instr-profile $1; };"
                "report ours >a; report theirs >b; cmp a b; cat a"),
      HasSubstr("100.00%"));
}

TEST_F(InstrFormats, SharedSamplesGiveTheirStatedResults) {
  REQUIRE("$SHARED", "$LLVM");
  succeeds(
      R"(cp "$SHARED"/data/{profraw,llvm-tests/instr,cases}/*.prof* .
    for f in "$SHARED"/data/profraw/expected/*; do
      raw=$(basename $f .proftext).profraw
      profmill merge $raw --text | cmp - $f
      profmill merge $raw -o indexed
      profmill merge indexed --text | cmp - $f
      $LLVM merge --text --keep-vtable-symbols indexed -o - | cmp - $f
    done
    for f in "$SHARED"/data/llvm-tests/instr/*.prof*; do
      for more in "" $f; do profmill merge --text $f $more | cmp - <($LLVM merge -j 1 --text $f $more -o -); done
    done
    for set in "cs.proftext noncs.proftext" "overlap_*" "counter-mismatch*" "mismatch-*" --weighted-input=3,overflow-instr.proftext; do
      profmill merge --text $set | cmp - <($LLVM merge -j 1 --text $set -o -)
    done)");
  for (const auto& [file, cause] : {std::pair("refuse*dbgcorr*", "needs correlation"),
                                    {"refuse*bincorr*", "needs correlation"},
                                    {"refuse*memprof*", "MemProf"},
                                    {"bad-name-length*", "offset"},
                                    {"cut.profraw", "offset"},
                                    {"huge-counter*", "2^56"},
                                    {"coverage-*", "coverage-counts.proftext has counts"},
                                    {"fe-basic* noncs*", "front-end"}}) {
    fails(1, fmt::format("profmill merge {}", file), {cause});
  }
}

TEST_F(InstrFormats, RealProfilesConvertToLlvmsText) {
  REQUIRE("$SHARED", "$LLVM");
  succeeds(R"(tar -xf "$SHARED"/data/android/instr.tar.zst
    for f in instr/*/*; do profmill merge -q $f --text | cmp - <($LLVM merge --text $f -o -); done
    for j in 1 2 8; do profmill merge -q -j $j instr -o $j; done; cmp 1 2; cmp 1 8)");
}

}  // namespace
}  // namespace profmill::test
