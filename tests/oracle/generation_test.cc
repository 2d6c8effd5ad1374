// From programs that the tests build and record, to profiles, and back to the compilers.

#include <nlohmann/json.hpp>

#include "support/program_test.h"
#include "support/recording.h"

namespace profmill::test {
namespace {

class Generation : public ProgramTest {
 protected:
  /// `scramble` is too large to be inlined without a profile.
  Generation() {
    std::string rounds;
    for (int i = 0; i < 24; ++i)
      rounds += fmt::format("  if (mask & 1u << {0}) x = (x ^ x >> {1}) * {2}u;\n", i, i % 11 + 3,
                            2654435761U + 2U * static_cast<unsigned>(i));
    write("p.c", "unsigned scramble(unsigned x, unsigned mask) {\n" + rounds +
                     "  return x;\n}\n"
                     "static inline unsigned twice(unsigned x) { return x * x ^ x >> 3; }\n"
                     "volatile unsigned sink;\n"
                     "int main(int argc, char **argv) {\n"
                     "  for (unsigned i = 0; i < 20000000; ++i)\n"
                     "    sink += scramble(twice(i), i & 1 ? 16 : 256);\n"
                     "  return scramble(sink, argc) == 1;\n}\n");
  }

  void record(const std::string& options = "") const {
    succeeds(fmt::format("perf record -q -N -e cpu-clock:u -F 10000 {} -o perf.data ./p", options));
  }

  /// The address of a symbol, in hexadecimal.
  std::string address_of(const std::string& file, const std::string& symbol) const {
    return output_of(
        fmt::format(R"(nm {} | awk '$3 == "{}" {{ printf "%s", $1 }}')", file, symbol));
  }
};

TEST_F(Generation, ClangInlinesTheCallThatTheRecordingShowsToBeHot) {
  REQUIRE("perf", "clang-22");
  const std::string build = "clang-22 -O2 -g -fdebug-info-for-profiling -Rpass=inline p.c -o p ";
  EXPECT_THAT(succeeds(build).err, Not(HasSubstr("'scramble' inlined")));
  record();
  succeeds("profmill merge perf.data --profiled-binary p -o p.afdo");
  EXPECT_THAT(succeeds(build + "-fprofile-sample-use=p.afdo").err,
              HasSubstr("'scramble' inlined into 'main'"));
}

TEST_F(Generation, GccAppliesTheCounts) {
  REQUIRE("perf", "gcc-12");
  succeeds("gcc-12 -O2 -g p.c -o p");
  record();
  write("other", "other:1:1\n 1: 1\n");
  const auto dump_with = [&](const char* inputs) {
    return output_of(fmt::format(
        "profmill merge {} --for-gcc 12 -o p.afdo; "
        "gcc-12 -O2 -g -S p.c -fauto-profile=p.afdo -fdump-ipa-afdo-details-blocks=dump; cat dump",
        inputs));
  };
  const auto has_counts = ::testing::ContainsRegex(R"(count [1-9][0-9]+ \(auto FDO)");
  EXPECT_THAT(dump_with("perf.data --profiled-binary p"), has_counts);
  EXPECT_THAT(output_of("profmill merge p.afdo --text"),
              ::testing::ContainsRegex("scramble:[0-9]+:[1-9]"));
  EXPECT_THAT(dump_with("other"), Not(has_counts));
}

TEST_F(Generation, TheTextOfPerfScriptGivesWhatItsRecordingGives) {
  REQUIRE("perf", "clang-22");
  succeeds("clang-22 -O2 -g p.c -o p");
  for (const char* options : {"", "--buildid-mmap -z"}) {
    record(options);
    succeeds(R"(profmill merge perf.data --profiled-binary p -o expected.txt
      for fields in ip pid,ip; do
        perf script --header --show-mmap-events --show-task-events -F $fields >text
        for saved in cat "sed s/$/\r/" gzip; do
          $saved <text | profmill merge - --profiled-binary p --text | cmp - expected.txt
        done
      done)");
  }
  fails(1, "profmill merge text", {"perf script", "--profiled-binary"});
  fails(1, "echo '12 34 xyz' >>text; profmill merge text --profiled-binary p",
        {"text: line", "-F ip,brstack"});
}

TEST_F(Generation, EventsAreAddedUpOnlyIfTheyAreNamed) {
  REQUIRE("perf", "clang-22");
  succeeds("clang-22 -O2 -g p.c -o p");
  record("-e task-clock:u");
  fails(1, "profmill merge perf.data --profiled-binary p",
        {"cpu-clock:u, task-clock:u", "--events"});
  succeeds("profmill merge perf.data --profiled-binary p --events task-clock:u -o out");
}

TEST_F(Generation, TheKernelAndItsModulesAreFoundWhereverTheyWereLoaded) {
  REQUIRE("clang-22", "ld.lld-22");
  write("k.c", "int _text(void) { return 0; }\nint hot(int x) {\n  return x * 3;\n}\n");
  for (const char* machine : {"x86_64", "aarch64"}) {
    succeeds(
        fmt::format("clang-22 --target={}-linux -O1 -g -c k.c -o my-mod.ko; "
                    "ld.lld-22 my-mod.ko -e _text --image-base=0xffffffff81000000 -o vmlinux",
                    machine));
    const uint64_t offset = std::stoull(address_of("my-mod.ko", "hot"), nullptr, 16);
    write(
        "text",
        fmt::format(
            "PERF_RECORD_MMAP -1/0: [0xffffffff9a000000(0x1000) @ 0xffffffff9a000000]: x "
            "[kernel.kallsyms]_text\n"
            "PERF_RECORD_MMAP -1/0: [0xffffffffc0000000(0x1000) @ 0]: x /lib/modules/my_mod.ko.xz\n"
            " {0:x}\n {0:x}\n {1:x}\n",
            0xffffffff9a000000 + offset, 0xffffffffc0000000 + offset));
    EXPECT_THAT(output_of("profmill merge text --profiled-binary vmlinux --text"),
                ::testing::MatchesRegex("hot:[0-9]+:0\n( 0: 0\n)? 1: 2\n"))
        << machine;
    EXPECT_THAT(output_of("profmill merge text --profiled-binary my-mod.ko --text"),
                ::testing::MatchesRegex("hot:[0-9]+:0\n( 0: 0\n)? 1: 1\n"))
        << machine;
  }
}

TEST_F(Generation, CheckSaysHowMuchOfAProfileABinaryStillHas) {
  REQUIRE("perf", "clang-22");
  succeeds("clang-22 -O2 -g p.c -o p");
  record();
  write("samples", "main:50:1\n 1: 50\ntwice.llvm.7:30:1\n 1: 30\ngone:20:1\n 1: 20\n");
  write("counters", ":ir\nmain\n1\n1\n50\np.c;twice\n1\n1\n30\np.c;gone\n1\n1\n20\n");
  succeeds("sed s/.llvm.7// samples | profmill merge - --use-md5 -o hashed");
  for (const char* profile : {"samples", "counters", "hashed"}) {
    const Json json = Json::parse(output_of(fmt::format(
        "profmill check {} --against p --recording perf.data --min-matched 80% --format json",
        profile)));
    EXPECT_EQ(json["matched_samples"], 0.8) << profile;
    EXPECT_EQ(json["matched_functions"], 2.0 / 3) << profile;
    EXPECT_EQ(json["unprofiled"][0]["name"], "scramble") << profile;
    fails(3, fmt::format("profmill check {} --against p --min-matched 81%", profile), {"80.00%"});
    EXPECT_THAT(succeeds(fmt::format("profmill merge {} --only-in p -o out", profile)).err,
                HasSubstr("kept 2 of 3 functions"));
  }
  EXPECT_THAT(output_of("profmill check samples --against p"), HasSubstr("20.00%  gone\n"));
  EXPECT_THAT(succeeds("strip -g p; profmill check samples --against p").err,
              HasSubstr("inlined everywhere"));
  fails(1, "strip p; profmill merge samples --only-in p -o out", {"p is stripped"});
}

class LinuxSymbols : public Generation {
 protected:
  /// The methods that hold over a tenth of the samples.
  std::string hot_methods(const std::string& options = "") const {
    return output_of(
        fmt::format("profmill hotspots perf.data {} --format csv | awk -F, 'NR > 1 {{ n[$2] += $4; "
                    "all += $4 }} "
                    "END {{ for (m in n) if (n[m] > all / 10) print m }}' | sort",
                    options));
  }
};

TEST_F(LinuxSymbols, ASecondCodeSegmentAndAFunctionWithoutASizeAreNamed) {
  REQUIRE("perf", "clang-22", "ld.lld-22");
  write("far.c",
        "volatile long v;\nvoid far(void) { for (long i = 0; i < 100000000; ++i) v += i; }\n");
  write("bare.s", ".globl bare\n.text\nbare: mov $200000000, %eax\n1: dec %eax\njnz 1b\nret\n");
  write("m.c", "void far(void), bare(void);\nint main(void) { far(); bare(); }\n");
  succeeds("clang-22 -O1 -mcmodel=large -c far.c; clang-22 -fuse-ld=lld m.c far.o bare.s -o p");
  record();
  EXPECT_EQ(hot_methods(), "bare\nfar\n");
}

TEST_F(LinuxSymbols, ADebugFileIsFollowedButNeverTakenForTheProgram) {
  REQUIRE("perf", "clang-22");
  succeeds(
      "clang-22 -O2 -g p.c -o p; objcopy --only-keep-debug p p.debug; strip p; "
      "objcopy --add-gnu-debuglink=p.debug p");
  record();
  EXPECT_THAT(hot_methods(), HasSubstr("scramble\n"));
  const Result misled =
      succeeds("mkdir fs; cp p.debug fs/p; profmill hotspots perf.data --symfs fs");
  EXPECT_THAT(misled.err, ::testing::AllOf(HasSubstr("separate debug file"), HasSubstr("100.00%")));
}

TEST_F(LinuxSymbols, StubsAndCodeFromAJustInTimeCompilerAreNamed) {
  REQUIRE("perf", "clang-22");
  write("j.c", R"(#include <stdio.h>
    #include <string.h>
    #include <sys/mman.h>
    #include <unistd.h>
    int main(void) {
      char *code = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      memcpy(code, "\xb8\x00\x00\x00\x10\xff\xc8\x75\xfc\xc3", 10);
      printf("%d %lx\n", getpid(), (long)code);
      ((void (*)(void))code)();
    })");
  succeeds(R"(clang-22 -Wl,--build-id j.c -o p; mkdir -p fs/tmp; cp p fs
    perf record -q -N -e cpu-clock:u -o perf.data ./p >said; read pid address <said
    echo $address a Jitted::loop >fs/tmp/perf-$pid.map)");
  EXPECT_EQ(hot_methods("--symfs fs"), "Jitted::loop\n");
  // A timer hardly ever stops a program in a stub.
  const std::string stub = output_of("objdump -d p | awk '/<mmap@plt>:/ { print $1 }'");
  RecordingBuilder recording;
  recording.map(1, 0x10000, 0x10000, 0, "/p");
  recording.sample(1, 0x10000 + std::stoull(stub, nullptr, 16), 5);
  write("perf.data", recording.file());
  EXPECT_THAT(output_of("profmill hotspots perf.data --symfs fs"), HasSubstr("mmap@plt"));
}

TEST_F(LinuxSymbols, TheAdviceForAFolderOfThreadsWorks) {
  REQUIRE("perf", "clang-22");
  succeeds("clang-22 -O2 -g p.c -o p");
  record("--threads");
  fails(1, "profmill hotspots perf.data", {"perf inject -i FOLDER -o - >FILE"});
  succeeds("mv perf.data folder; perf inject -i folder -o - >perf.data");
  EXPECT_THAT(hot_methods(), HasSubstr("scramble\n"));
}

}  // namespace
}  // namespace profmill::test
