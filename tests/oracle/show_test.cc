#include "support/fixtures/show.h"

namespace profmill::test {
namespace {

TEST_F(Show, TheHotListHasLlvmsRows) {
  REQUIRE("$LLVM");
  for (const bool contexts : {false, true}) {
    write("in", random_profile(3, {.functions = 200, .contexts = contexts}));
    for (const char* option : {"--topn=16", "--hot-func-list"}) {
      const std::string rows =
          fmt::format("show --sample {} in | grep -A 999 'Total sample' | tr -s ' '", option);
      EXPECT_EQ(output_of("profmill " + rows), output_of("$LLVM " + rows));
    }
  }
}

TEST_F(Show, JsonHasLlvmsFunctions) {
  REQUIRE("$LLVM");
  write("in", random_profile(4));
  EXPECT_EQ(Json::parse(output_of("profmill show in --all-functions --format json"))["functions"],
            Json::parse(output_of("$LLVM show --sample --show-format=json in")));
}

}  // namespace
}  // namespace profmill::test
