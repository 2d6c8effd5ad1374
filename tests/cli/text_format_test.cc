#include "support/program_test.h"
#include "support/random_profile.h"

namespace profmill::test {
namespace {

using namespace std::string_literals;

class TextFormat : public ProgramTest {
 protected:
  void refuses(const std::string& text, std::initializer_list<std::string_view> phrases) const {
    write("bad.txt", text);
    fails(1, "profmill merge bad.txt -o out", phrases);
    EXPECT_FALSE(exists("out"));
  }

  static std::string nested(size_t depth) {
    std::string text = "f:1:1\n";
    for (size_t level = 1; level <= depth; ++level) text += std::string(level, ' ') + "1: f:1\n";
    return text;
  }
};

TEST_F(TextFormat, ComesBackUnchanged) {
  EXPECT_EQ(merged(small_profile), small_profile);
}

TEST_F(TextFormat, ReadsFilesAsPeopleSaveThem) {
  for (const std::string& text : {
           replaced(small_profile, "\n", "\r\n"),
           "\xEF\xBB\xBF" + small_profile,
           replaced(small_profile, "\ndraw",
                    "\n\xEF\xBB\xBF"
                    "draw"),
           replaced(small_profile, "\n", " \t \n"),
           replaced(small_profile, "\n", "\n\n  \n"),
           "  # note\n" + replaced(small_profile, "\n", "\n# note\n\t# note\n"),
           replaced(small_profile, ": ", ":   "),
           small_profile.substr(0, small_profile.size() - 1),
       }) {
    EXPECT_EQ(merged(text), small_profile) << text;
  }
}

TEST_F(TextFormat, HeadCountMayBeLeftOut) {
  EXPECT_EQ(merged("ns::f:30\n 1: 30\ng:7\n"), "ns::f:30:0\n 1: 30\ng:7:0\n");
}

TEST_F(TextFormat, NamesAreBytes) {
  for (const char* name :
       {"ns::a::get", "ns::Map<int, char>::at(int) const", "x.test/p.(*T[int]).M", "[thunk]f",
        "98765432109876543210987", "-[View set:to:]", "caf\xE9\xFF", "file.c:local"}) {
    const std::string text = fmt::format("{0}:9:1\n 1: 5 {0}:3 z:2\n 2: {0}:4\n  1: 4\n", name);
    EXPECT_EQ(merged(text), text);
    EXPECT_EQ(output_of("profmill merge in | profmill merge - --text"), text);
    EXPECT_EQ(merged(text, "--remove-indirect-calls"),
              fmt::format("{0}:9:1\n 1: 5\n 2: {0}:4\n  1: 4\n", name));
  }
}

TEST_F(TextFormat, RepeatsAddUpAndOrderIsRestored) {
  EXPECT_EQ(merged("f:6:1\n 2: g:1\n  1: 1\n 1: 2 b:1 a:1 b:2\nh:9:0\nf:7:2\n 1: 3\n 2: g:4\n  1: "
                   "4\n 2: e:0\n"),
            "f:13:3\n 1: 5 b:3 a:1\n 2: e:0\n 2: g:5\n  1: 5\nh:9:0\n");
}

TEST_F(TextFormat, VtablesAreWrittenOnceWhereverTheyAre) {
  const std::string text =
      "f:9:1\n 1: 5\n 1: vtables A:1 B:2 \n 1: g:4\n 2: g:1\n 2: h:1\n 2: vtables C:3 \n 3: "
      "vtables D:4 \n";
  EXPECT_EQ(merged(text), text);
  EXPECT_EQ(output_of("profmill merge in | profmill merge - --text"), text);
}

TEST_F(TextFormat, BadNumbersAreRefusedWithLineAndCause) {
  refuses("f:1:1\n 1: 18446744073709551616\n", {"bad.txt", "line 2", "too large"});
  refuses("f:1:1\n 1: 3 g:-5 h:4\n", {"line 2", "negative"});
  refuses("f:1:1\n 1: -3 g:5\n", {"line 2", "negative"});
  refuses("f:1:1\n 1: 3 g:1.5 h:4\n", {"line 2", "'1.5'"});
  refuses("f:1:1\n 1: 1,000 g:5\n", {"line 2", "'1,000'"});
  refuses("f:-30:1\n", {"line 1", "negative"});
  refuses("f:1:1\n 65536: 1\n", {"line 2", "65535"});
  refuses("f:1:1\n 1.4294967296: 1\n", {"line 2", "32 bits"});
}

TEST_F(TextFormat, BadShapesAreRefusedWithLineAndCause) {
  refuses("f:1:1\n\t1: 1\n", {"line 2", "tab"});
  refuses("f:1:1\n 1:25\n", {"line 2", "OFFSET: COUNT"});
  refuses("f:1:1\n2: 150 g:90\n", {"line 2", "indented"});
  refuses(" 1: 1\n", {"line 1", "header"});
  refuses("f:1:1\n 1: 3 g\n", {"line 2", "NAME:COUNT"});
  refuses("f:1:1\n !Wrong: 1\n", {"line 2", "!CFGChecksum"});
  refuses("f:1:1\n !CFGChecksum: 1\n 1: 1\n", {"line 3", "cannot follow"});
  refuses("[m:1 @ f]:1:1\n 1: 1\ng:1:1\n", {"line 3", "contexts"});
  refuses("[a::b:1 @ c]:1:1\n", {"line 1", "location"});
  refuses("f:1:1\n 1: 1\n\0\0\0"s, {"line 3", "NUL"});
  refuses("f:1:1\r 1: g:1\r", {"line 1", "carriage return"});
  refuses(
      "\xFF\xFE"
      "f\0:\0"s,
      {"UTF-16"});
  refuses(
      "f\0:\0"
      "1\0"s,
      {"UTF-16"});
  refuses("", {"empty"});
  refuses("# only this\n", {"empty"});
}

TEST_F(TextFormat, ErrorsInALargeFileHaveTheRightLine) {
  const std::string text = random_profile(1, {.functions = 30000});
  ASSERT_GT(text.size(), 5U << 20);
  const auto lines = std::ranges::count(text, '\n');
  refuses(text + " 1: x\n" + text + "\t1: 1\n", {fmt::format("line {}:", lines + 1)});
}

TEST_F(TextFormat, AFileReadsTheSameInOneStepOrAsAStream) {
  write("in", random_profile(1, {.functions = 30000}));
  succeeds(R"(
    cat in | profmill merge - -o streamed
    profmill merge in | cmp - streamed
    zstd -q in; profmill merge in.zst | cmp - streamed)");
}

TEST_F(TextFormat, InliningEndsAtItsLimit) {
  EXPECT_TRUE(merged(nested(4096)) == nested(4096));
  succeeds("profmill merge in in --redact-icf=2 -o binary; profmill merge binary --gcov -o gcov");
  refuses(nested(4097), {"line 4098", "4,096"});
}

TEST_F(TextFormat, NamesEndAtTheirLimit) {
  const std::string longest = std::string(1 << 20, 'n') + ":1:1\n";
  EXPECT_TRUE(merged(longest) == longest);
  refuses("n" + longest, {"line 1", "1 MiB"});
}

TEST_F(TextFormat, LinesEndAtTheirLimit) {
  const std::string longest = "#" + std::string((64 << 20) - 1, 'x');
  EXPECT_EQ(merged("f:1:1\n" + longest + "\n"), "f:1:1\n");
  refuses("f:1:1\n" + longest + "x\n", {"line 2", "64 MiB"});
  fails(1, "profmill merge <(tr '\\0' x </dev/zero)", {"line 1", "64 MiB"});
}

TEST_F(TextFormat, ANameThatWouldNotReadBackIsRefused) {
  write("in", small_profile);
  succeeds("profmill merge in -o binary");
  write("binary", replaced(read("binary"), "step", "st\np"));
  fails(1, "profmill merge binary --text", {"st\\x0ap", "--extbinary"});
}

}  // namespace
}  // namespace profmill::test
