#include "support/fixtures/script_commands.h"

namespace profmill::test {
namespace {

TEST_F(ScriptCommands, PrintTheScriptsBytes) {
  REQUIRE("$LLVM", "python3", "$SHARED");
  for (uint64_t seed = 0; seed < 4; ++seed) {
    const ProfileShape shape{.functions = 80, .probes = seed == 1, .vtables = seed == 2};
    write("cwp", random_profile(seed, shape));
    write("bench", random_profile(seed + 100, shape));
    succeeds(fmt::format("$LLVM merge --sample --text cwp bench -o in {}",
                         seed == 3 ? "--split-layout" : ""));
    agrees_with_script("remove-indirect-calls", "<in");
    agrees_with_script("remove-cold-functions", "--number 1000 <in");
    agrees_with_script("remove-cold-functions",
                       "--input in --number=25 --cwp cwp --benchmark bench");
  }
}

}  // namespace
}  // namespace profmill::test
