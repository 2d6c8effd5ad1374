// The shared samples of LLVM 23, temporal, correlated and MemProf profiles.

#include "support/program_test.h"

namespace profmill::test {
namespace {

class InstrSamples : public ProgramTest {
 protected:
  /// In the script, `gives EXPECTED ARGUMENTS...` checks the text, and the way through indexed.
  void in_folder(const std::string& name, const std::string& script) const {
    succeeds(
        fmt::format(R"(cp -r "$SHARED"/data/instr-more/{}/* .; old="$SHARED"/data/profraw/expected
      gives() {{
        profmill merge --text "${{@:2}}" | cmp - $1
        profmill merge "${{@:2}}" | profmill merge - --text | cmp - $1
      }}
      {})",
                    name, script));
  }
};

TEST_F(InstrSamples, Llvm23) {
  REQUIRE("$SHARED");
  in_folder("llvm23", R"(for f in {ir,fe,mcdc}.prof* {blockcov,ir-two,vtable,mcdc-32bit}.profraw; do
      gives $old/clang22-${f%.*}.proftext $f
    done
    for f in temporal.prof{raw,data}; do gives temporal.proftext $f; done
    profmill merge long-bitmap.profdata --text | cmp - <(profmill merge long-bitmap.proftext --text)
    for f in uniform-[12].*; do gives $old/clang22-fe.proftext $f; done
    profmill merge uniform-[12].profraw --text | cmp - <(profmill merge uniform-12.profdata --text))");
  EXPECT_THAT(succeeds("profmill merge uniform-1.profdata -o out").err, HasSubstr("uniformity"));
}

TEST_F(InstrSamples, Temporal) {
  REQUIRE("$SHARED");
  in_folder("temporal", R"(for f in bytes.profraw two-modules.profraw four.profdata; do
      gives expected/${f%.*}.proftext $f
    done
    gives expected/four.proftext {cnr,cra,nac,rc}.profraw
    gives expected/weighted-short.proftext rc.profraw --weighted-input=3,cnr.profraw \
      --temporal-profile-max-trace-length=5
    for f in four.profdata large.proftext; do
      profmill order $f | grep -v Mach-O | cmp - expected/${f%.*}.order
    done
    profmill show --temporal-profile-traces four.profdata | cmp - expected/four.show)");
  EXPECT_THAT(
      output_of("profmill order large.proftext --num-test-traces=2"),
      ::testing::StartsWith(
          "# Ordered 881 functions\n# Total area under the page fault curve: 5.718000e+03\n"));
}

TEST_F(InstrSamples, Correlated) {
  REQUIRE("$SHARED");
  in_folder("correlated",
            R"(for f in *.profraw; do gives expected/${f%.*}.proftext $f --binary-file .; done
    gives expected/two.proftext two.profraw --binary-file two-lib.debug --binary-file two-main.debug
    job='binary-ir.profraw dwarf5-ir.profraw --binary-file . --redact twice --keep 5'
    profmill merge $job -o one; profmill check one *.profraw --absent Missing
    for i in 0 1; do profmill merge $job --shard $i/2 -o joined; done
    profmill merge $job --join 2 -o joined; cmp one joined)");
  fails(1, "profmill merge two.profraw --binary-file two-main.debug -o out", {"build id"});
}

TEST_F(InstrSamples, MemProf) {
  REQUIRE("$SHARED", "$LLVM");
  in_folder("memprof", R"(for f in v2 v3 v4 v4-data only; do
      profmill merge $f.profdata counters.proftext emptied.profdata $f.profdata -o out
      $LLVM show --memory out | cmp - <($LLVM show --memory $f.profdata)
    done
    gives counters.proftext v3.profdata
    profmill merge only.profdata -o out; $LLVM show --memory out | cmp - v3.yaml
    profmill merge counters.proftext v4.profdata -o one
    for i in 0 1; do profmill merge counters.proftext v4.profdata --shard $i/2 -o joined; done
    profmill merge counters.proftext v4.profdata --join 2 -o joined; cmp one joined)");
  fails(1, "profmill merge v3.profdata v4-data.profdata -o out", {"different MemProf sections"});
  fails(3, "profmill check v4-data.profdata --absent Missing >&2", {"MemProf"});
  EXPECT_THAT(succeeds("profmill merge v4-data.profdata --redact main -o out; "
                       "profmill check out --absent main")
                  .err,
              HasSubstr("MemProf section is left out"));
}

}  // namespace
}  // namespace profmill::test
