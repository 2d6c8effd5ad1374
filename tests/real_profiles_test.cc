// Android's production profiles, from the shared test data.

#include "support/program_test.h"

namespace profmill::test {
namespace {

using RealProfiles = ProgramTest;

TEST_F(RealProfiles, TheNightlyChainGivesTheSameBytes) {
  REQUIRE("$LLVM", "python3", "$SHARED");
  succeeds(R"(
    tar -xf "$SHARED"/data/android/sample.tar.zst sample/libbinder sample/libcrypto
    $LLVM merge --sample --weighted-input=75,sample/libbinder --weighted-input=25,sample/libcrypto -o merged
    $LLVM merge --sample --text merged -o - | python3 "$SHARED"/reference/remove_indirect_calls.py |
      python3 "$SHARED"/reference/remove_cold_functions.py --number 300 >trimmed
    $LLVM merge --sample --profile-isfs trimmed -o theirs
    for j in 1 2 8; do
      inputs="-j $j --weighted-input=75,sample/libbinder --weighted-input=25,sample/libcrypto"
      profmill merge $inputs | cmp - merged
      profmill merge $inputs --remove-indirect-calls --keep 300 | cmp - theirs
    done)");
}

TEST_F(RealProfiles, ABatchGivesEachLibraryItsProfileAndThenRests) {
  REQUIRE("$LLVM", "$SHARED");
  const std::string job =
      R"(profmill batch "$SHARED"/data/android/sample.tar.zst --group-by 'sample/([^/]+)/' --latest 5)"
      " --remove-indirect-calls --keep 2000 --out-dir out --report out.json";
  EXPECT_THAT(succeeds(job).err, HasSubstr("Wrote 13 outputs"));
  EXPECT_THAT(succeeds(job).err, HasSubstr("Wrote 0 outputs"));
  succeeds(R"(
    tar -xf "$SHARED"/data/android/sample.tar.zst; export LC_ALL=C
    for library in $(ls sample); do
      $LLVM merge --sample --text $(ls sample/$library/* | tail -5) -o - | python3 "$SHARED"/reference/remove_indirect_calls.py |
        python3 "$SHARED"/reference/remove_cold_functions.py --number 2000 | cmp - <($LLVM merge --sample --text out/$library.afdo -o -)
    done)");
}

}  // namespace
}  // namespace profmill::test
