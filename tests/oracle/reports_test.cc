#include "support/fixtures/reports.h"

namespace profmill::test {
namespace {

TEST_F(Diff, MeasuresAreLlvms) {
  REQUIRE("$LLVM");
  for (uint64_t seed = 0; seed < 12; ++seed) {
    const ProfileShape shape{.functions = 5 + 10 * seed, .contexts = seed % 3 == 0};
    write("a", random_profile(seed, shape));
    write("more", random_profile(seed + 99, shape));
    succeeds("profmill merge --weighted-input=3,a more -o b");
    for (const char* pair : {"a b", "b a", "a a", "a more"}) {
      const std::string lines =
          fmt::format("overlap --sample {} | grep -o 'Whole program.*'", pair);
      EXPECT_EQ(output_of("profmill " + lines), output_of("$LLVM " + lines)) << seed << pair;
    }
  }
}

}  // namespace
}  // namespace profmill::test
