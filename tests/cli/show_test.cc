#include "support/fixtures/show.h"

namespace profmill::test {
namespace {

TEST_F(Show, AFewLinesSayWhatTheFileIs) {
  const std::string text =
      output_of("profmill merge in --profile-isfs -o p.zst; profmill show p.zst");
  for (const char* fact : {"extbinary, version 103, compressed with zstd", "flow-sensitive",
                           "2, with 390 samples", " main\n"}) {
    EXPECT_THAT(text, HasSubstr(fact));
  }
  EXPECT_LT(std::ranges::count(text, '\n'), 12);
}

TEST_F(Show, AndroidsScriptFindsTheNames) {
  EXPECT_EQ(output_of("profmill show --sample --topn=16 in | grep -A 16 'Total sample' | tail -n "
                      "+2 | tr -s ' ' | cut -d' ' -f6"),
            "main\ndraw\n");
}

TEST_F(Show, FunctionsAreDumpedByNameOrPattern) {
  write("in", "f(int):2:0\n 1: 2\nf(int) const:1:0\n");
  EXPECT_THAT(output_of("profmill show in --function 'f(int)'"),
              ::testing::EndsWith("\nf(int):2:0\n 1: 2\n"));
  EXPECT_THAT(output_of("profmill show in --function 'con.t'"),
              ::testing::EndsWith("\n\nf(int) const:1:0\n"));
  EXPECT_THAT(output_of("profmill show in --all-functions"), HasSubstr(read("in")));
  EXPECT_THAT(succeeds("profmill show in --function absent").err, HasSubstr("matched nothing"));
}

TEST_F(Show, JsonHoldsWhatLlvmsOmits) {
  write("in", "[m:1 @ f\xFF]:5:1\n 1: 5\n 1: vtables T:3\n !CFGChecksum: 9\n !Attributes: 1\n");
  const Json json = Json::parse(output_of("profmill show in --all-functions --format json"));
  EXPECT_EQ(json["summary"]["samples"], 5);
  EXPECT_EQ(json["functions"][0]["context"], "m:1 @ f\\xff");
  EXPECT_EQ(json["functions"][0]["checksum"], 9);
  EXPECT_EQ(json["functions"][0]["vtables"][0]["type"], "T");
}

}  // namespace
}  // namespace profmill::test
