#include <nlohmann/json.hpp>

#include "support/program_test.h"
#include "support/random_profile.h"

namespace profmill::test {
namespace {

using SamplePasses = ProgramTest;

TEST_F(SamplePasses, ScopeAllRemovesEveryTraceAndLowersTotals) {
  const std::string text =
      "a:100:1\n 1: 30 x:20 y:10\n 2: m:70\n  1: 5\n  2: x:65\n   1: 65\nx:60:1\nb:50:0\n";
  EXPECT_EQ(merged(text, "--no-function '^x$' --filter-scope all -o - --report r.json"),
            "b:50:0\na:35:1\n 1: 30 y:10\n 2: m:5\n  1: 5\n");
  EXPECT_EQ(read_json("r.json")["sources"][0]["samples"]["after"], 85);
  EXPECT_EQ(
      merged("[m:1 @ x:2 @ f]:3:0\n[m]:2:0\n 1: 2 x:2\n", "--no-function '^x$' --filter-scope all"),
      "[m]:2:0\n 1: 2\n");
}

TEST_F(SamplePasses, PatternsCanMatchReadableNames) {
  const std::string cpp = "_ZN3gfx6Canvas4drawEi:3:0\n";
  const std::string old_rust = "_ZN4core3fmt5write17h0123456789abcdefE:2:0\n";
  const std::string new_rust = "_RNvCs1234_7mycrate3run:1:0\n";
  const std::string all = cpp + old_rust + new_rust;
  EXPECT_EQ(merged(all, R"(--demangle --function '^gfx::Canvas::draw\(int\)$')"), cpp);
  EXPECT_EQ(merged(all, "--demangle --function '^core::fmt::write$' --function '^mycrate::run$'"),
            old_rust + new_rust);
}

TEST_F(SamplePasses, APatternThatMatchesNothingIsPointedOut) {
  write("in", small_profile);
  const std::string warnings =
      succeeds("profmill merge in -q --function a --function main --no-function typo").err;
  EXPECT_EQ(warnings, "profmill: warning: --no-function 'typo' matched nothing\n");
}

TEST_F(SamplePasses, TheHottestCallTargetsStay) {
  EXPECT_EQ(
      merged("f:9:0\n 1: 9 d:1 c:4 b:4\n 2: g:0\n  1: 3 a:1 b:2 c:3\n", "--max-call-targets 1"),
      "f:9:0\n 1: 9 b:4\n 2: g:0\n  1: 3 c:3\n");
}

TEST_F(SamplePasses, RemappingMergesAndKeepsTheRest) {
  write("map", "# rules\r\nold new\r\nold ignored\r\nnew newer\r\nm n\r\nf g\r\n");
  EXPECT_EQ(merged("[m:1 @ old]:5:1\n 1: 5 f:2 g:3\n !CFGChecksum: 4\n !Attributes: 1\n", "-r map"),
            "[n:1 @ new]:5:1\n 1: 5 g:5\n !CFGChecksum: 4\n !Attributes: 1\n");
  EXPECT_EQ(merged("f:1:1\n 1: f:1\ng:2:1\n 1: g:2\n", "-r map"), "g:3:2\n 1: g:3\n");
  fails(1, "echo 'a b c' >map; profmill merge in -r map", {"map: line 1", "OLD NEW"});
}

TEST_F(SamplePasses, DiscriminatorPassesMaskOnlyFlowSensitiveInputs) {
  const std::string text = "f:7:0\n 1.1: 3\n 1.257: 4\n";
  EXPECT_EQ(merged(text, "--profile-isfs --fs-discriminator-pass=Base"), "f:7:0\n 1.1: 7\n");
  EXPECT_EQ(merged(text, "--profile-isfs --fs-discriminator-pass=Pass1"), text);
  EXPECT_EQ(merged(text, "--fs-discriminator-pass=Base"), text);
}

TEST_F(SamplePasses, SymbolListsCanBeAddedToOrDropped) {
  write("in", small_profile);
  write("first", "b\na\n");
  write("second", " c \r\nb\r\n");
  succeeds("profmill merge in --prof-sym-list first -o p");
  EXPECT_THAT(
      output_of("profmill merge p --prof-sym-list second | profmill show - --show-prof-sym-list"),
      HasSubstr(":\na\nb\nc\n"));
  EXPECT_THAT(output_of("profmill merge p --prof-sym-list second --drop-profile-symbol-list | "
                        "profmill show - --show-prof-sym-list"),
              HasSubstr(":\nb\nc\n"));
}

TEST_F(SamplePasses, TheSizeLimitKeepsTheMostThatFit) {
  write("in", random_profile(1, {.functions = 400}));
  for (const char* output : {"p.txt", "p.afdo", "p.gcov", "p.txt.gz"}) {
    for (const size_t limit : {6000U, 15000U}) {
      succeeds(fmt::format("profmill merge in --output-size-limit {} -o {} --report r.json", limit,
                           output));
      const size_t kept = read_json("r.json")["functions"]["after"];
      EXPECT_LE(read(output).size(), limit);
      succeeds(fmt::format("profmill merge in --keep {} -o same-{}; cmp same-{} {}", kept, output,
                           output, output));
      succeeds(fmt::format("profmill merge in --keep {} -o {}", kept + 1, output));
      EXPECT_GT(read(output).size(), limit);
    }
  }
  fails(1, "profmill merge in --output-size-limit 100 -o none", {"no function fits"});
  succeeds(
      "profmill merge in --output-size-limit 0 | cmp - <(profmill merge in --output-size-limit "
      "1G)");
}

TEST_F(SamplePasses, MergingColdContextsLeavesPlainProfilesAlone) {
  EXPECT_EQ(merged(small_profile, "--sample-merge-cold-context --profile-summary-cold-count 100"),
            small_profile);
}

TEST_F(SamplePasses, NestingMarksTheInlineesThatItCopies) {
  EXPECT_EQ(
      merged("[f]:10:1\n 3: 10 g:4\n[f:3 @ g]:30:4\n 1: 30\n !Attributes: 1\n",
             "--convert-sample-profile-layout=nest --generate-merged-base-profiles"),
      "f:36:1\n 3: 6\n 3: g:30\n  1: 30\n  !Attributes: 5\ng:30:4\n 1: 30\n !Attributes: 1\n");
}

TEST_F(SamplePasses, NestingTooDeeplyIsRefused) {
  std::string text;
  std::string callers;
  for (int depth = 0; depth <= 4097; ++depth, callers += "f:1 @ ")
    text += fmt::format("[{}f]:1:0\n", callers);
  write("in", text);
  fails(1, "profmill merge in --convert-sample-profile-layout=nest", {"4,096"});
}

}  // namespace
}  // namespace profmill::test
