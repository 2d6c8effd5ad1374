// profmill under the name llvm-profdata, beside the real one.

#include "support/program_test.h"

namespace profmill::test {
namespace {

class AsLlvmProfdata : public ProgramTest {
 protected:
  AsLlvmProfdata() {
    succeeds("ln -s $(command -v profmill) llvm-profdata");
    std::string program = "volatile int sink;\n";
    std::string table;
    for (int i = 0; i < 60; ++i) {
      program +=
          fmt::format("{} __attribute__((noinline)) void f{}(int x) {{ if (x % {}) sink += x; }}\n",
                      i % 3 == 0 ? "static" : "", i, i + 2);
      table += fmt::format("f{},", i);
    }
    write("p.c", program + "void (*table[])(int) = {" + table +
                     "};\nint main(int argc, char **argv) {\n"
                     "  for (int i = 0; i < 25; ++i) table[(i * argc * 7 + argc) % 60](i);\n}\n");
  }

  /// Builds the program, and runs it six times into the folder `runs`.
  void train(const std::string& flags) const {
    succeeds(fmt::format(R"(clang-22 -O1 -fuse-ld=lld -Wl,--build-id {} p.c -o p; rm -rf runs
      for n in 1 2 3 4 5 6; do LLVM_PROFILE_FILE=runs/$n.profraw ./p $(seq $n); done)",
                         flags));
  }

  /// Runs the script with each tool as `$TOOL`, and returns what both print.
  std::string both_print(const std::string& script) const {
    const std::string ours = output_of("TOOL=./llvm-profdata; " + script);
    EXPECT_EQ(ours, output_of("TOOL=$LLVM; " + script)) << script;
    return ours;
  }
};

TEST_F(AsLlvmProfdata, APgoBuildGivesTheSameProgram) {
  REQUIRE("$LLVM", "clang-22", "ld.lld-22");
  train("-fprofile-generate");
  write("runs/killed.profraw", "");
  EXPECT_THAT(both_print(R"(ls runs/* >list; $TOOL merge -j 1 -sparse @list -output=p.profdata
    clang-22 -O2 -fuse-ld=lld -fprofile-use=p.profdata -Werror p.c -o fast
    md5sum fast; $TOOL show p.profdata)"),
              HasSubstr("Total functions"));
}

TEST_F(AsLlvmProfdata, ACoverageReportIsTheSame) {
  REQUIRE("$LLVM", "clang-22", "ld.lld-22", "llvm-cov-22");
  train("-fprofile-instr-generate -fcoverage-mapping");
  EXPECT_THAT(both_print("$TOOL merge -sparse runs/* -o p.profdata; "
                         "llvm-cov-22 export p -instr-profile p.profdata -format=lcov"),
              HasSubstr("FNDA:6,main"));
}

TEST_F(AsLlvmProfdata, AnOrderFileGivesTheSameLayout) {
  REQUIRE("$LLVM", "clang-22", "ld.lld-22");
  train("-fprofile-generate -ftemporal-profile");
  EXPECT_THAT(both_print(R"($TOOL merge -j 1 runs/* -o p.profdata
    $TOOL order p.profdata -o p.order; grep -v Mach-O p.order
    $TOOL order p.profdata --num-test-traces=2 | grep -v Mach-O
    for how in --symbol-ordering-file=p.order --irpgo-profile=p.profdata,--bp-startup-sort=function; do
      clang-22 -O1 -ffunction-sections -fuse-ld=lld -Wl,$how p.c -o ordered; nm -n ordered
    done)"),
              HasSubstr("# p.c\nf"));
}

TEST_F(AsLlvmProfdata, ShowPrintsTheSameLines) {
  REQUIRE("$LLVM", "clang-22", "ld.lld-22");
  for (const char* flags : {"-fprofile-generate -ftemporal-profile", "-fprofile-instr-generate",
                            "-fcs-profile-generate"}) {
    train(flags);
    succeeds("$LLVM merge runs -o all");
    both_print(R"(for file in runs/2.profraw all; do
      for options in '' --covered '--text --function=ma' '--showcs --all-functions --counts' \
          '--all-functions --counts --ic-targets --memop-sizes --show-vtables --topn=5' \
          '--binary-ids --profile-version --temporal-profile-traces --hot-func-list' \
          '--value-cutoff=2 --list-below-cutoff' '--function=f1 --value-cutoff=2 --detailed-summary' \
          '--detailed-summary --detailed-summary-cutoffs=990000,123456'; do
        $TOOL show $options $file
      done; done)");
  }
  write("samples", small_profile);
  both_print(R"($LLVM merge --sample samples --use-md5 --split-layout --compress-all-sections -o p
    $TOOL show --sample --show-sec-info-only p; $TOOL show --sample --json samples)");
}

TEST_F(AsLlvmProfdata, LlvmReadsOurTextWithSwiftNames) {
  REQUIRE("$LLVM");
  write("in", "$1\n1\n1\n3\n$0\n$s4main1fyyF\n1\n1\n5\n$0\n$s4main1gyyF\n2\n1\n7\n");
  EXPECT_EQ(both_print("profmill merge in --text -o out; $TOOL show --covered out"),
            "$1\n$s4main1fyyF\n$s4main1gyyF\n");
}

TEST_F(AsLlvmProfdata, EachOptionWorksOrIsRefusedAndListed) {
  REQUIRE("$LLVM");
  succeeds(R"(for command in merge show overlap order; do
      for option in $($LLVM $command --help-hidden | grep -oE '^ +--[a-z0-9-]+'); do
        profmill $command $option >said 2>&1 </dev/null || true
        if grep -q 'unknown option' said; then cat said >&2; exit 1; fi
        if grep -q 'is not supported' said; then echo $option; fi
      done
    done >refused
    sed -n '/^## Options that are refused/,/^## [^O]/p' $SOURCE/docs/migrating.md |
      grep -oE '^\| [^|]+' | grep -oE -- '--[a-z-]+' | sort -u | diff - <(sort -u refused) >&2)");
  EXPECT_THAT(read("refused"), HasSubstr("--supplement-instr-with-sample"));
}

TEST_F(AsLlvmProfdata, ACorrelatedBuildGivesTheProfileOfAnOrdinaryOne) {
  REQUIRE("clang-22", "ld.lld-22");
  const std::string flags = "-fprofile-generate -mllvm -disable-vp ";
  train(flags);
  succeeds("profmill merge runs -o plain.txt; mv p other; mv runs plain");
  for (const char* mode : {"binary", "debug-info -g", "debug-info -gdwarf-4 -gz"}) {
    train(fmt::format("{} -mllvm -profile-correlate={}", flags, mode));
    succeeds(
        R"(profmill merge runs --binary-file other --debug-info p -o out.txt; cmp out.txt plain.txt
      id=$(profmill show --binary-ids runs/1.profraw | tail -n 1); mkdir -p debug/.build-id/${id:0:2}
      objcopy --only-keep-debug p debug/.build-id/${id:0:2}/${id:2}.debug
      profmill merge runs plain --correlate=binary --debug-file-directory debug --text |
        cmp - <(profmill merge plain plain --text))");
    fails(1, "profmill merge runs -o out", {"1.profraw", "build id", "--binary-file"});
    fails(1, "profmill merge runs --binary-file other -o out", {"other is another build"});
    fails(2, "profmill merge runs --binary-file p -o p", {"would overwrite"});
  }
  fails(1, "strip p; profmill merge runs --binary-file p -o out", {"before stripping"});
}

TEST_F(AsLlvmProfdata, WithoutBuildIdsTheCountersMustFit) {
  REQUIRE("clang-22", "ld.lld-22");
  const std::string flags =
      "-Wl,--build-id=none -fprofile-instr-generate -mllvm -profile-correlate=binary";
  train(flags);
  succeeds(
      fmt::format("echo 'int main() {{}}' | clang-22 {} -x c - -o other; "
                  "profmill merge runs --binary-file other --binary-file p -o out",
                  flags));
  fails(1, "profmill merge runs --binary-file other -o out", {"bytes of counters"});
}

}  // namespace
}  // namespace profmill::test
