#include "support/fixtures/figures.h"

namespace profmill::test {
namespace {

TEST_F(Figures, EdgeOverlapIsLlvms) {
  REQUIRE("$LLVM", "$SHARED");
  succeeds(R"(cp "$SHARED"/data/profraw/clang22-{ir,ir-short,vtable,fe,mcdc,mcdc-short}.profraw .
    for a in *.profraw; do for b in *.profraw; do
      [[ $a =~ fe|mcdc ]] && a_is_fe=1 || a_is_fe=0; [[ $b =~ fe|mcdc ]] && b_is_fe=1 || b_is_fe=0
      ((a_is_fe == b_is_fe)) || continue
      for options in "" "--function main" "--value-cutoff 50"; do
        $LLVM overlap $a $b $options | sort >theirs
        profmill overlap $a $b $options | sed -n '1,/^$/p' | grep . | sort >ours
        grep -q 'Edge profile overlap' ours
        diff theirs ours || { echo $a $b $options; exit 1; }
      done
    done; done)");
}

TEST_F(Figures, RustCoverageDoesNotChooseTheVersionForClang) {
  REQUIRE("$SHARED");
  succeeds(R"(cp "$SHARED"/data/profraw/{clang22-fe,clang19-fe,rustc195-cov}.profraw .)");
  const auto version_of = [&](const char* inputs) {
    return output_of(fmt::format(
        "profmill merge {} -o p 2>log; profmill show p | grep -o 'version ..'", inputs));
  };
  EXPECT_EQ(version_of("rustc195-cov.profraw clang22-fe.profraw"), "version 13\n");
  EXPECT_EQ(version_of("rustc195-cov.profraw clang19-fe.profraw"), "version 12\n");
  EXPECT_THAT(read("log"), Not(HasSubstr("warning")));
  fails(0, "profmill merge clang22-fe.profraw clang19-fe.profraw -o p",
        {"calls for indexed version 12 and 13"});
}

}  // namespace
}  // namespace profmill::test
