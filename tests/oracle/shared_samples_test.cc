// The small sample profiles of the shared test data, each with its stated result.

#include "support/program_test.h"

namespace profmill::test {
namespace {

using SharedSamples = ProgramTest;

TEST_F(SharedSamples, LlvmsTestInputsMergeAsThere) {
  REQUIRE("$LLVM", "$SHARED");
  succeeds(R"(for f in "$SHARED"/data/llvm-tests/sample/*.proftext; do
    for options in "" --weighted-input=3,$f --convert-sample-profile-layout=nest; do
      $LLVM merge --sample --text $f $options -o expected
      profmill merge $f $options | profmill merge - --text | cmp - expected
    done
  done)");
}

TEST_F(SharedSamples, GcovFiles) {
  REQUIRE("$SHARED");
  succeeds(R"(cp "$SHARED"/data/gcov/* .
    for f in demo-*.afdo gzip-legacy.afdo gzip-v1.afdo gzip-twice.afdo modules.afdo; do
      case $f in gzip-v1.afdo) ;; *) profmill merge $f -o out; cmp $f out ;; esac
      case $f in
        demo-* | modules*) profmill merge $f --text | cmp - demo.txt ;;
        gzip-legacy* | gzip-v1*) profmill merge $f --text | cmp - gzip-legacy.txt ;;
      esac
    done
    cmp out.imports modules.afdo.imports
    profmill merge gzip-v2-padded.afdo --text | cmp - gzip-legacy.txt
    profmill merge empty-legacy.afdo --allow-empty | cmp - empty-legacy.afdo
    profmill merge collide.afdo --text | grep -x _ZN3FooC2Ev:150:10)");
}

TEST_F(SharedSamples, AwkwardCases) {
  REQUIRE("$SHARED");
  succeeds(R"(cp "$SHARED"/data/cases/* .
    for f in plain crlf bom trailing-space comment no-final-newline; do profmill merge $f.txt --text | cmp - plain.txt; done
    for f in name-*.txt; do profmill merge $f --text | cmp - $f; done
    profmill merge md5.afdo md5.afdo --no-function beta | profmill show - | grep -c -e MD5 -e 'Functions: *1,' | grep -x 2
    profmill merge symbols-partial.afdo | cmp - symbols-partial.afdo
    test $(profmill merge depth-1000.afdo --text | wc -l) -gt 1000)");
  EXPECT_EQ(output_of("profmill merge filter.txt --no-function '^beta$' --filter-scope all --text"),
            "alpha:60:1\n 1: 60\n");
  fails(1, "profmill merge depth-100000.afdo.zst", {"offset", "4,096"});
}

}  // namespace
}  // namespace profmill::test
