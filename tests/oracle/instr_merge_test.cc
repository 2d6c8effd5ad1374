#include "support/fixtures/instr_merge.h"

namespace profmill::test {
namespace {

TEST_F(InstrMerge, AgreesWithLlvmOnOneThread) {
  REQUIRE("$LLVM");
  for (uint64_t seed = 0; seed < 6; ++seed) {
    for (uint64_t i = 0; i < 3; ++i)
      write(fmt::format("p{}", i), random_instr_profile(3 * seed + i, seed == 0 ? 9000 : 40));
    succeeds(R"(for options in "" --sparse "--function f1 --no-function 2"; do
      $LLVM merge -j 1 p? $options -o theirs; profmill merge p? $options -o ours
      profmill merge p? $options --text | cmp - <($LLVM merge -j 1 p? $options --text -o -)
      for p in ours theirs; do $LLVM merge --text $p -o $p.txt; done; cmp ours.txt theirs.txt
      cmp -i 72 -n 896 ours theirs  # the two summaries
    done)");
  }
}

}  // namespace
}  // namespace profmill::test
