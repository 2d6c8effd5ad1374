// Android's production profiles, from the shared test data.

#include <nlohmann/json.hpp>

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

TEST_F(RealProfiles, FairTrimmingLeavesEveryLibraryNearlyAll) {
  REQUIRE("$SHARED");
  succeeds(
      R"(profmill merge "$SHARED"/data/android/sample.tar.zst --source-by 'sample/([^/]+)/' --latest 1 --keep 1000 --fair --report r.json)");
  EXPECT_EQ(read_json("r.json")["sources"].size(), 13);
  EXPECT_GT(read_json("r.json")["fairness"]["worst_retained"], 0.97);
}

TEST_F(RealProfiles, RustFunctionsAreFoundUnderTheirNewHashes) {
  REQUIRE("$SHARED");
  EXPECT_GE(std::stoi(output_of(R"(
    tar -xf "$SHARED"/data/android/sample.tar.zst --strip-components 2 sample/keystore2/2025-{01-23,02-05,02-26}.afdo
    names() { profmill merge --text "$@" | grep -v '^ ' | cut -d: -f1 | sort; }
    comm -12 <(names *.afdo --match-renamed --keep 700) <(names 2025-02-26.afdo) | wc -l)")),
            570);
}

}  // namespace
}  // namespace profmill::test
