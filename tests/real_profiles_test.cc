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

}  // namespace
}  // namespace profmill::test
