// The shared binaries and recordings, and the profiles that they must give.

#include <nlohmann/json.hpp>

#include "support/program_test.h"

namespace profmill::test {
namespace {

class GenerationSamples : public ProgramTest {
 protected:
  /// Copies a folder of the samples, in which `gives EXPECTED BINARY INPUT...` checks a profile.
  void in_folder(const std::string& name, const std::string& script = "") const {
    succeeds(fmt::format(R"(cp -r "$SHARED"/data/generation/{}/* .; chmod -R u+w .
      gives() {{ profmill merge --text --profiled-binary "${{@:2}}" | diff - $1 >&2; }}
      {})",
                         name, script));
  }

  std::string profile_of(const std::string& arguments) const {
    return output_of("profmill merge --text --profiled-binary " + arguments);
  }
};

TEST_F(GenerationSamples, EachWayOfBuildingWithClang) {
  REQUIRE("$SHARED");
  in_folder("made", R"(for d in clang* two-processes; do
      gives $d/mill.expected $d/mill $d/perf.data.zst
      gives $d/mill.expected $d/mill $d/mill.ranges
    done
    gives clang5/clock.expected clang5/mill clang5/clock.data.zst
    symbols() { profmill show --show-prof-sym-list $1 | sed -n '/^Symbol list/,/^$/p'; }
    profmill merge --profiled-binary clang5/mill clang5/perf.data.zst --populate-profile-symbol-list -o p
    diff <(symbols p) <(symbols clang5/mill.symbols.afdo))");
  const auto warnings_of = [&](const char* name) {
    return succeeds(fmt::format("profmill merge --profiled-binary {0}/mill {0}/perf.data.zst -o p",
                                name))
        .err;
  };
  EXPECT_THAT(warnings_of("clang-lines"), HasSubstr("-fdebug-info-for-profiling"));
  EXPECT_THAT(warnings_of("clang-icf"), HasSubstr("--redact-icf"));
  EXPECT_THAT(warnings_of("clang5"), Not(HasSubstr("warning")));
}

TEST_F(GenerationSamples, CompressedSeparateAndPackedDebugInformation) {
  REQUIRE("$SHARED", "llvm-objcopy-22");
  in_folder("made", R"(cd clang5; mv mill whole
    for codec in zlib zstd; do
      llvm-objcopy-22 --compress-debug-sections=$codec whole mill; gives mill.expected mill perf.data.zst
    done
    objcopy --only-keep-debug whole mill.debug; strip whole -o mill
    gives mill.expected mill --profiled-binary mill.debug perf.data.zst
    objcopy --add-gnu-debuglink=mill.debug mill; gives mill.expected mill perf.data.zst
    id=$(readelf -n mill | sed -n 's/.*Build ID: //p'); mkdir -p d/.build-id/${id:0:2}
    mv mill.debug d/.build-id/${id:0:2}/${id:2}.debug
    gives mill.expected mill perf.data.zst --debug-file-directory d)");
  fails(1, "cd clang5; profmill merge --profiled-binary mill perf.data.zst",
        {"no debug information"});
  const char* split = "profmill merge --profiled-binary clang-split/mill clang-split/perf.data.zst";
  succeeds("rm clang-split/*.dwo");
  fails(1, split, {"mill-mill.dwo"});
  succeeds("mv clang-split/packed.dwp clang-split/mill.dwp");
  fails(1, split, {".dwp files are not supported"});
}

TEST_F(GenerationSamples, GccKeepsItsNamesAndDiscriminators) {
  REQUIRE("$SHARED");
  in_folder("made");
  const std::string profile = profile_of("gcc5/mill gcc5/perf.data.zst");
  EXPECT_THAT(profile, ::testing::ContainsRegex("\n_ZL5checkjj:[0-9]+:874\n"));
  for (const char* line : {"\n 10.1: 598 ", "\n 10.2: 276 ", "operator():60272\n  1: 829 "})
    EXPECT_THAT(profile, HasSubstr(line));
}

TEST_F(GenerationSamples, AWrongBuildIsRefusedWithOrWithoutBuildIds) {
  REQUIRE("$SHARED");
  in_folder("made", "objcopy -R .note.gnu.build-id clang-icf/mill mill");
  fails(1, "profmill merge --profiled-binary clang-icf/mill clang5/perf.data.zst",
        {"clang5/perf.data.zst", "another build"});
  fails(1, "profmill merge --profiled-binary mill clang5/perf.data.zst", {"not the build"});
  fails(1, "profmill merge --profiled-binary clang5/mill clang5/{perf,clock}.data.zst",
        {"has branch stacks", "has plain samples"});
}

TEST_F(GenerationSamples, LlvmsTests) {
  REQUIRE("$SHARED");
  in_folder("llvm", R"(zstd -d *.zst
    for pair in noprobe:noprobe.{perfscript,mmap.perfscript,aggperfscript} \
        inline-noprobe2:{inline-noprobe2,artificial-branch}.perfscript \
        fs-discriminator:fs-discriminator.raw.prof noinline-cs-noprobe:cs-interrupt.perfscript \
        noinline-cs-pseudoprobe:invalid-range.perfscript; do
      gives ${pair#*:}.expected ${pair%:*}.perfbin ${pair#*:}
    done
    for name in func-split multi-load-segs {inline-cs,noinline-cs,recursion-compression,truncated}-pseudoprobe; do
      gives $name.perfscript.expected $name.perfbin $name.perfscript
    done)");
  const std::string whole =
      profile_of("noinline-cs-noprobe.perfbin noinline-cs-noprobe.perfscript");
  EXPECT_THAT(whole, ::testing::AllOf(HasSubstr("foo:396:0\n"), HasSubstr("bar:284:7\n")));
}

/// Its own ranges were counted in another build, and mostly start in the middle of an instruction.
TEST_F(GenerationSamples, ProbesWithDiscriminators) {
  REQUIRE("$SHARED", "llvm-profgen-22");
  write("ranges", "3\n620-65b:5\n680-6c1:9\n740-768:4\n1\n6c1->680:9\n");
  in_folder("llvm", R"(binary=fs-discriminator-probe.perfbin
    llvm-profgen-22 --binary $binary --unsymbolized-profile ranges --format=text -o expected
    grep -q '^ *[0-9]*\.[0-9]*: [1-9]' expected; gives expected $binary ranges)");
  fails(1, "profmill merge --profiled-binary fs-discriminator-probe.{perfbin,raw.prof}",
        {"not the build"});
}

TEST_F(GenerationSamples, AutoFdosTests) {
  REQUIRE("$SHARED");
  in_folder("autofdo", R"(zstd -d *.ko.zst; gives test.expected test.binary test.lbr.zst
    gives test_kernel_module.{expected,ko,textprof})");
  const std::string copies = profile_of("hierarchical_discriminator_test.x86_64{,.perf.data}");
  for (const char* line :
       {"test_unroll:36441:25\n", "\n 6: 2072\n", "test_vector_loop:49200:1\n", "\n 3: 10880\n"})
    EXPECT_THAT(copies, HasSubstr(line));
  fails(1, "profmill merge --profiled-binary propeller_sample_1.{bin,perfdata1.zst}",
        {"no debug information"});
  fails(1, "profmill merge --profiled-binary test.binary perf-kernel.data.zst",
        {"no sample in test.binary", "[kernel.kallsyms]_stext"});
  EXPECT_THAT(output_of("profmill hotspots ro_sample.perf --symfs . --by instruction --format csv"),
              ::testing::ContainsRegex("libro_sample.so,foo,"));
}

TEST_F(GenerationSamples, SimpleperfsTextFindsItsBinary) {
  REQUIRE("$SHARED");
  in_folder("simpleperf");
  fails(1, "profmill merge --profiled-binary etm_test_loop perf_inject.data",
        {"no debug information"});
  for (const char* input : {"perf_lbr.data", "inject_lbr.data"})
    fails(1, fmt::format("profmill merge --profiled-binary etm_test_loop {}", input),
          {"lbr_test_loop"});
}

TEST_F(GenerationSamples, RecordingsAreInputsLikeAnyOther) {
  REQUIRE("$SHARED");
  in_folder(
      "made",
      R"(mkdir in; cp clang5/perf.data.zst in/2027-01-01; cp two-processes/perf.data.zst in/2027-01-08
    cat {clang5,two-processes}/mill.ranges >both; job='--profiled-binary clang5/mill --text'
    profmill merge $job both -o expected; gives expected clang5/mill in
    tar -czf in.tgz in; gives expected clang5/mill in.tgz
    profmill merge $job both both -o twice; gives twice clang5/mill --weighted-input=2,in
    profmill merge $job in/*01 --weighted-input=2,in/2027-01-08 -o aged
    gives aged clang5/mill --weighted-input=2,in --half-life 7
    job="$job --source a=in/2027-01-01 --source b=in/2027-01-08 clang5/mill.expected --redact weigh --keep 9"
    for more in '' '--share a=80 --share b=10 --share inputs=10' '--normalize --screen --fair'; do
      profmill merge $job $more -j 1 -o out --report one.json; mv out one
      for i in 0 1 2; do profmill merge $job $more -o out --shard $i/3; done
      profmill merge $job $more -o out --join 3 --report joined.json
      cmp one out; same one.json joined.json; ! grep -r weigh out .profmill-parts-out
    done)");
  const Json report = read_json("one.json");
  EXPECT_EQ(report["recordings"]["samples"], 1200);
  EXPECT_NEAR(report["recordings"]["in_other_files"].get<double>(), 0.036, 0.002);
  EXPECT_GT(report["sources"][1]["samples"]["after"], 0);
  fails(3, "profmill merge --profiled-binary clang-lines/{mill,perf.data.zst} --min-attributed 90%",
        {"--min-attributed"});
}

TEST_F(GenerationSamples, ABatchWritesOneProfileForEachBinary) {
  REQUIRE("$SHARED");
  in_folder("made", R"(mkdir in bin
    for d in clang4 clang5 clang-probe; do cp $d/perf.data.zst in/$d.zst; cp $d/mill bin/$d; done
    cp gcc5/mill bin/unsampled; cp mill.cc bin; tar -cf in.tar in
    for run in 1 2; do profmill batch in.tar --profiled-binary bin --text --out-dir out; done
    for i in 0 1; do profmill batch in --profiled-binary bin --text --out-dir sharded --shard $i/2; done
    profmill batch in --profiled-binary bin --text --out-dir sharded --join 2
    for d in clang4 clang5 clang-probe; do cmp out/$d.txt $d/mill.expected; cmp {out,sharded}/$d.txt; done
    profmill batch in/clang5.zst --profiled-binary bin/clang5 --text --out-dir each
    cmp each/clang5.txt clang5/mill.expected)");
  EXPECT_EQ(output_of("ls out"), "clang-probe.txt\nclang4.txt\nclang5.txt\n");
  fails(1,
        "profmill batch in --profiled-binary bin/clang4 --profiled-binary bin/unsampled --out-dir "
        "two",
        {"no sample in bin/unsampled"});
  EXPECT_TRUE(exists("two/clang4.afdo"));
}

}  // namespace
}  // namespace profmill::test
