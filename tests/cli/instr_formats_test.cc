#include "support/fixtures/instr_formats.h"

namespace profmill::test {
namespace {

TEST_F(InstrFormats, EveryRawLayoutReadsAlike) {
  for (const unsigned version : {8U, 9U, 10U, 11U}) {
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
  refuses(raw_profile({.flags = uint64_t{1} << 62}), {"MemProf"});
  refuses(raw_profile({.flags = uint64_t{1} << 40}), {"flag bit 40"});
  refuses(raw_profile({.version = 12}), {"raw version 12"});
  refuses(raw_profile({.first_counter = uint64_t{1} << 57}), {"offset", "'main'", "2^56"});
  refuses(replaced(raw_profile(), "leaf", "loaf"), {"offset", "names"});
  refuses(":temporal_prof_traces\n1\n", {"line 2", "cut short"});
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
  for (unsigned version = 4; version <= 14; ++version) {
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

}  // namespace
}  // namespace profmill::test
