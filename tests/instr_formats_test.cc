#include "support/program_test.h"
#include "support/raw_profile.h"

namespace profmill::test {
namespace {

class InstrFormats : public ProgramTest {
 protected:
  std::string items_of(const std::string& arguments) const {
    return output_of(fmt::format(
        "profmill merge {} --text | grep -v -e '^#' -e '^$' | tr '\\n' ' '", arguments));
  }

  std::string version_of(const std::string& arguments) const {
    return output_of(fmt::format(
        "profmill merge {} | profmill show - | sed -n 's/^Format.*version //p'", arguments));
  }

  void refuses(const std::string& bytes, std::initializer_list<std::string_view> phrases) const {
    write("bad", bytes);
    fails(1, "profmill merge bad", phrases);
  }
};

TEST_F(InstrFormats, EveryRawLayoutReadsAlike) {
  for (const unsigned version : {8U, 9U, 10U}) {
    for (const size_t pointer_size : {4U, 8U}) {
      for (const bool big_endian : {false, true}) {
        write("raw", raw_profile({version, pointer_size, big_endian}));
        EXPECT_EQ(items_of("raw"), raw_profile_items)
            << version << " " << pointer_size << " " << big_endian;
      }
    }
  }
}

TEST_F(InstrFormats, OneFileMayHoldSeveralProfiles) {
  write("one", raw_profile());
  write("two", raw_profile() + std::string(16, '\0') + raw_profile());
  EXPECT_EQ(items_of("two"), items_of("one one"));
}

TEST_F(InstrFormats, EveryCutOfABinaryFileIsRefused) {
  write("raw", raw_profile());
  for (const std::string& whole : {read("raw"), output_of("profmill merge raw"),
                                   output_of("profmill merge raw --indexed-version 7")}) {
    for (size_t size = 1; size < whole.size(); size += size < 400 ? 3 : 7)
      refuses(whole.substr(0, size), {"bad: "});
    refuses(whole + "junk", {"offset"});
  }
}

TEST_F(InstrFormats, OtherKindsAreRefusedByName) {
  refuses(raw_profile({.flags = uint64_t{1} << 63}), {"temporal"});
  refuses(raw_profile({.flags = uint64_t{1} << 62}), {"MemProf"});
  refuses(raw_profile({.flags = uint64_t{1} << 59}), {"correlation"});
  refuses(raw_profile({.flags = uint64_t{1} << 40}), {"flag bit 40"});
  refuses(raw_profile({.version = 11}), {"raw version 11"});
  refuses(raw_profile({.first_counter = uint64_t{1} << 57}), {"offset", "'main'", "2^56"});
  refuses(replaced(raw_profile(), "leaf", "loaf"), {"offset", "names"});
  refuses(":temporal_prof_traces\n1\n", {"line 1", "temporal"});
  refuses("---\nHeapProfileRecords:\n", {"MemProf"});
}

TEST_F(InstrFormats, TextIsReadAsPeopleSaveIt) {
  const std::string text = ":IR\n$s4main\n0x10\n2\n5\n6\n$1\n0x3\n$s4next\n010\n1\n0\n";
  for (const std::string& saved :
       {text, "\xEF\xBB\xBF# note\r\n" + replaced(text, "\n", " \r\n\r\n"),
        text.substr(0, text.size() - 1)}) {
    write("in", saved);
    EXPECT_EQ(items_of("in"), ":ir $s4main 16 2 5 6 $1 0x3 $s4next 8 1 0 ");
  }
  refuses("f\n1\n2\n5\n", {"line 4", "cut short"});
  refuses("f\n1\n1\n-5\n", {"line 4", "negative"});
  refuses("f\n1\n0\n", {"line 3", "no counters"});
  refuses(":wrong\nf\n1\n1\n1\n", {"line 1", "':wrong'"});
}

TEST_F(InstrFormats, EveryIndexedVersionRoundTrips) {
  write("raw", raw_profile());
  for (unsigned version = 4; version <= 13; ++version) {
    succeeds(fmt::format("profmill merge raw --indexed-version {} -o p; profmill merge p | cmp - p",
                         version));
    EXPECT_EQ(items_of("p"), raw_profile_items);
  }
}

TEST_F(InstrFormats, TheDefaultVersionIsTheHighestThatTheInputsCallFor) {
  for (const unsigned version : {8U, 9U, 10U})
    write(std::to_string(version), raw_profile({.version = version}));
  EXPECT_EQ(version_of("8"), "7\n");
  EXPECT_EQ(version_of("8 9"), "11\n");
  EXPECT_EQ(version_of("10 8"), "12\n");
  write("narrow", "f\n1\n1\n1\n$1\n0x1\n");
  write("wide", "g\n0x2000000000000000\n1\n1\n");
  EXPECT_EQ(version_of("narrow"), "13\n");
  EXPECT_EQ(version_of("narrow wide"), "12\n");
  EXPECT_THAT(succeeds("profmill merge wide -o old; profmill merge old narrow").err,
              HasSubstr("version 12 and 13"));
  fails(2, "profmill merge narrow --indexed-version 10", {"MC/DC", "11"});
}

TEST_F(InstrFormats, ClangAndLlvmCovTakeOurMerge) {
  REQUIRE("$LLVM", "clang-22", "llvm-cov-22");
  write("p.c",
        "int odd(int x) { return x + 1; }\nint even(int x) { return x - 1; }\nint (*volatile "
        "pick[2])(int) = {even, odd};\n"
        "int main(int argc, char **argv) {\n  int sum = 0;\n  for (int i = 0; i < 1000 * argc; "
        "++i) {\n"
        "    if (i % 4 == 0 && argc > 1) sum += pick[0](i); else sum += pick[1](i);\n  }\n  return "
        "sum == 0;\n}\n");
  const std::string record =
      "rm -f *.profraw; LLVM_PROFILE_FILE=1.profraw ./p; LLVM_PROFILE_FILE=2.profraw ./p two;"
      "profmill merge -o ours *.profraw; $LLVM merge -j 1 -o theirs *.profraw;";
  for (const char* kind : {"profile", "profile-instr"}) {
    const std::string code =
        output_of(fmt::format("clang-22 -O1 -f{0}-generate p.c -o p; {1} use() {{ clang-22 -O1 "
                              "-fno-inline -Werror -f{0}-use=$1 -S -emit-llvm p.c -o -; }};"
                              "cmp <(use ours) <(use theirs); use ours",
                              kind, record));
    EXPECT_THAT(code, HasSubstr("function_entry_count\", i64 2500"));
  }
  EXPECT_THAT(
      output_of("clang-22 -fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc p.c -o p;" +
                record +
                "report() { llvm-cov-22 report p --show-mcdc-summary -instr-profile $1; }; cmp "
                "<(report ours) <(report theirs); report ours"),
      HasSubstr("100.00%"));
}

TEST_F(InstrFormats, SharedSamplesGiveTheirStatedResults) {
  REQUIRE("$SHARED", "$LLVM");
  succeeds(
      R"(cp "$SHARED"/data/{profraw,llvm-tests/instr,cases}/*.prof* .
    for f in "$SHARED"/data/profraw/expected/*; do
      raw=$(basename $f .proftext).profraw
      profmill merge $raw --text | cmp - $f
      profmill merge $raw -o indexed
      profmill merge indexed --text | cmp - $f
      $LLVM merge --text --keep-vtable-symbols indexed -o - | cmp - $f
    done
    for f in "$SHARED"/data/llvm-tests/instr/*.prof*; do
      for more in "" $f; do profmill merge --text $f $more | cmp - <($LLVM merge -j 1 --text $f $more -o -); done
    done
    for set in "cs.proftext noncs.proftext" "overlap_*" "counter-mismatch*" "mismatch-*" --weighted-input=3,overflow-instr.proftext; do
      profmill merge --text $set | cmp - <($LLVM merge -j 1 --text $set -o -)
    done)");
  for (const auto& [file, cause] : {std::pair("refuse*temporal*", "temporal"),
                                    {"refuse*dbgcorr*", "debug-info correlation"},
                                    {"refuse*bincorr*", "binary correlation"},
                                    {"refuse*memprof*", "MemProf"},
                                    {"bad-name-length*", "offset"},
                                    {"cut.profraw", "offset"},
                                    {"huge-counter*", "2^56"},
                                    {"coverage-*", "coverage-counts.proftext has counts"},
                                    {"fe-basic* noncs*", "front-end"}}) {
    fails(1, fmt::format("profmill merge {}", file), {cause});
  }
}

TEST_F(InstrFormats, RealProfilesConvertToLlvmsText) {
  REQUIRE("$SHARED", "$LLVM");
  succeeds(R"(tar -xf "$SHARED"/data/android/instr.tar.zst
    for f in instr/*/*; do profmill merge -q $f --text | cmp - <($LLVM merge --text $f -o -); done
    for j in 1 2 8; do profmill merge -q -j $j instr -o $j; done; cmp 1 2; cmp 1 8)");
}

}  // namespace
}  // namespace profmill::test
