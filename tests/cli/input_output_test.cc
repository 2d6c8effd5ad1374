#include "support/program_test.h"
#include "support/random_profile.h"

namespace profmill::test {
namespace {

using InputOutput = ProgramTest;

struct CodecCase {
  const char* tool;
  const char* suffix;
};

class Codecs : public ProgramTest, public ::testing::WithParamInterface<CodecCase> {
 protected:
  const std::string tool = GetParam().tool;
  const std::string suffix = GetParam().suffix;
};

INSTANTIATE_TEST_SUITE_P(All, Codecs,
                         ::testing::Values(CodecCase{"gzip", "gz"}, CodecCase{"bzip2", "bz2"},
                                           CodecCase{"xz", "xz"}, CodecCase{"zstd", "zst"}),
                         [](const auto& codec) { return std::string(codec.param.tool); });

void PrintTo(const CodecCase& codec, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << codec.tool;
}

TEST_P(Codecs, ContentDecidesAndFramesJoin) {
  write("in", small_profile);
  succeeds(
      fmt::format("(head -c 20 in | {0}; {0} </dev/null; tail -c +21 in | {0}) >packed", tool));
  EXPECT_EQ(output_of("profmill merge packed --text"), small_profile);
  EXPECT_EQ(output_of("cat packed | profmill merge - --text"), small_profile);
}

TEST_P(Codecs, TheRealToolReadsOurOutput) {
  write("in", small_profile);
  EXPECT_EQ(
      output_of(fmt::format("profmill merge in -o o.txt.{0}; {1} -dc o.txt.{0}", suffix, tool)),
      small_profile);
  EXPECT_EQ(output_of(fmt::format("profmill remove-indirect-calls -o e.{0}; {1} -dc e.{0}", suffix,
                                  tool)),
            "");
}

TEST_P(Codecs, EveryCutIsRefused) {
  write("in", small_profile);
  succeeds(tool + " <in >packed");
  const std::string packed = read("packed");
  for (size_t size = 1; size < packed.size(); ++size) {
    write("cut", packed.substr(0, size));
    fails(1, "profmill merge cut", {"cut: "});
    // The same, where a whole frame comes first.
    write("cut", packed + packed.substr(0, size));
    fails(1, "profmill merge cut", {"cut: "});
  }
}

TEST_P(Codecs, DamageIsRefused) {
  write("in", random_profile(1));
  succeeds("profmill merge in -o packed.txt." + suffix);
  std::string packed = read("packed.txt." + suffix);
  packed[packed.size() / 2] ^= 1;
  write("damaged", packed);
  fails(1, "profmill merge damaged", {"damaged: "});
}

TEST_F(InputOutput, LongZstdWindowsAndSkippableFrames) {
  write("in", small_profile);
  succeeds(R"((printf 'P*M\x18\x02\0\0\0hi'; cat in | zstd --long=30) >packed)");
  EXPECT_EQ(output_of("profmill merge packed --text"), small_profile);
}

TEST_F(InputOutput, ManyFramesAreTheSameAtAnyThreadCount) {
  write("in", random_profile(1, {.functions = 100000}));
  succeeds(
      "profmill merge in -o plain.txt; test $(stat -c %s plain.txt) -gt 17000000;"
      "for j in 1 2 8; do profmill merge -j $j in -o $j.txt.zst; done;"
      "cmp 1.txt.zst 2.txt.zst; cmp 1.txt.zst 8.txt.zst; zstd -dc 1.txt.zst | cmp - plain.txt;"
      "profmill merge 1.txt.zst --text | cmp - plain.txt");
}

TEST_F(InputOutput, FoldersListsPipesAndWeights) {
  for (const char* name : {"d/a", "d/sub/b", "c,1.txt", "e", "g h"})
    write(name, "f:1:1\n 1: 1 g:1\n");
  write("d/.DS_Store", "junk");
  write("list", "\xEF\xBB\xBF# inputs\r\n\r\n  100,e \r\nc,1.txt\r\n1000, g h");
  EXPECT_EQ(output_of("profmill merge d --weighted-input=10,e -f list - <(cat e) --text <e"),
            "f:1115:1115\n 1: 1115 g:1115\n");
}

TEST_F(InputOutput, BadInputsAreNamed) {
  write("list", "a\n0,b\n");
  fails(1, "profmill merge -f list", {"list: line 2", "at least 1"});
  fails(1, "profmill merge missing", {"missing: ", "No such file"});
  fails(1, "mkdir empty; profmill merge empty", {"empty: ", "no file"});
  fails(1, "mkdir d; ln -s .. d/up; ln -s ../d d/self; profmill merge d", {"d/self", "loop"});
  fails(1, "profmill merge /bin/sh", {"/bin/sh", "not a profile"});
  fails(2, "profmill merge - -", {"only once"});
}

TEST_F(InputOutput, SizeEndsAtItsLimit) {
  write("in", small_profile);
  for (const char* input : {"in", "<(gzip <in)", "<(zstd -c in)"}) {
    succeeds(fmt::format("profmill merge {} --max-input-size {}", input, small_profile.size()));
    fails(1, fmt::format("profmill merge {} --max-input-size {}", input, small_profile.size() - 1),
          {"--max-input-size"});
  }
}

TEST_F(InputOutput, TheOldOutputSurvivesEveryFailure) {
  write("good", random_profile(1, {.functions = 300}));
  write("bad", "f:1:1\n oops\n");
  write("out/p", "old");
  fails(1, "profmill merge good bad -o out/p", {"bad: line 2"});
  fails(1, "ulimit -f 1; profmill merge good -o out/p", {"out/p: cannot write"});
  fails(3, "profmill merge good --function nothing -o out/p", {"--allow-empty"});
  fails(1, "profmill merge good -o out/p --report nowhere/r.json", {"nowhere/r.json"});
  EXPECT_EQ(read("out/p"), "old");
  EXPECT_EQ(output_of("ls -A out"), "p\n");
}

TEST_F(InputOutput, ASignalLeavesNoTemporaryFile) {
  write("out/p", "old");
  EXPECT_EQ(output_of("mkfifo slow; profmill merge slow -o out/p --report out/r.json & exec 3>slow;"
                      "ls -A out | wc -l; kill $!; wait $! || echo $?; ls -A out"),
            "2\n143\np\n");
  EXPECT_EQ(read("out/p"), "old");
}

TEST_F(InputOutput, FullDevicesAndClosedPipesFail) {
  write("in", random_profile(1, {.functions = 3000}));
  fails(1, "profmill merge in -o /dev/full", {"/dev/full", "No space"});
  fails(1, "profmill merge in --text | true", {"standard output", "Broken pipe"});
}

TEST_F(InputOutput, AnOutputMayBeAnInputAndKeepsItsLinkAndMode) {
  write("real.txt", "f:1:1\n");
  EXPECT_EQ(output_of("chmod 640 real.txt; ln -s real.txt link.txt; profmill merge link.txt "
                      "link.txt -o link.txt;"
                      "readlink link.txt; stat -c %a real.txt; cat real.txt"),
            "real.txt\n640\nf:2:2\n");
}

TEST_F(InputOutput, DevStdoutAppends) {
  write("in", "f:1:1\n");
  EXPECT_EQ(output_of("echo first >log; profmill merge in --text -o /dev/stdout >>log; cat log"),
            "first\nf:1:1\n");
}

}  // namespace
}  // namespace profmill::test
