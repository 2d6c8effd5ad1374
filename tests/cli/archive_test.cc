#include <nlohmann/json.hpp>

#include "support/program_test.h"
#include "support/random_profile.h"

namespace profmill::test {
namespace {

class Archives : public ProgramTest {
 protected:
  Archives() {
    write("d/a.txt", "f:1:0\n");
    write("d/sub/caf\xC3\xA9.txt", "f:10:0\n");
    write("d/sub/c.txt", "f:100:0\n");
    succeeds("gzip d/sub/c.txt");
  }
};

TEST_F(Archives, EveryContainerAndCodecIsReadByContent) {
  REQUIRE("zip");
  for (const char* pack : {"tar -cf p d", "tar --format=v7 -cf p d", "tar --format=pax -czf p ./d",
                           "tar -cjf p d", "tar -cJf p d", "tar --zstd -cf p d", "zip -qr - d >p",
                           "zip -qr0 p.zip d; mv p.zip p", "(tar -c d/a.txt; tar -c d/sub) >p"}) {
    succeeds(pack);
    EXPECT_EQ(output_of("LC_ALL=C profmill merge p --text"), "f:111:0\n") << pack;
    EXPECT_EQ(output_of("cat p | profmill merge - --text"), "f:111:0\n") << pack;
    succeeds(
        "rm -rf out; LC_ALL=C profmill batch p --out-dir out; cmp d/sub/caf* "
        "out/d/sub/caf\xC3\xA9.txt; gzip -t out/d/sub/c.txt.gz");
  }
}

TEST_F(Archives, LinksCountAsTheyWouldOnDisk) {
  succeeds("ln d/a.txt d/hard.txt; ln -s ../a.txt d/sub/soft.txt; tar -cf p d");
  EXPECT_EQ(output_of("profmill merge p --text"), output_of("profmill merge d --text"));
  fails(1, "ln -s /etc/passwd d/out; tar -cf p d; profmill merge p",
        {"p/d/out", "no file of the archive"});
}

TEST_F(Archives, GlobsAndLatestChoose) {
  succeeds("tar -cf p d");
  for (const char* input : {"p", "d"}) {
    const auto total = [&](const char* options) {
      return output_of(fmt::format("profmill merge {} --text {}", input, options));
    };
    EXPECT_EQ(total("--include '*.txt'"), "f:11:0\n");
    EXPECT_EQ(total("--include '*sub/*' --exclude '*.gz'"), "f:10:0\n");
    EXPECT_EQ(total("--latest 2"), "f:110:0\n");
    EXPECT_EQ(total("--latest 1 --source-by '(sub|a.txt)'"), "f:11:0\n");
    fails(1, fmt::format("profmill merge {} --include none", input), {"no input is left"});
  }
  EXPECT_EQ(output_of("profmill merge d d/a.txt --include '*.gz' --text"), "f:101:0\n");
}

TEST_F(Archives, ADamagedArchiveAddsNothing) {
  REQUIRE("zip");
  succeeds("tar -b 1 -cf p.tar d; tar -czf p.tgz d; zip -qr p.zip d");
  for (const char* name : {"p.tar", "p.tgz", "p.zip"}) {
    const std::string whole = read(name);
    const bool is_tar = name == std::string_view("p.tar");
    for (size_t size = is_tar ? 256 : 1; size < whole.size() - (is_tar ? 512 : 0);
         size += is_tar ? 256 : 13) {
      write("cut", whole.substr(0, size));
      fails(1, "profmill merge cut", {"cut: "});
      EXPECT_EQ(output_of("profmill merge cut d/a.txt --failure-mode warn --text"), "f:1:0\n")
          << name << size;
    }
  }
  std::string bad_checksum = read("p.tgz");
  bad_checksum[bad_checksum.size() - 6] ^= 1;
  write("bad", bad_checksum);
  fails(1, "profmill merge bad", {"gzip"});
  succeeds("zip -q0 stored.zip d/a.txt");
  write("bad", replaced(read("stored.zip"), "f:1:0", "f:7:0"));
  fails(1, "profmill merge bad", {"zip archive", "CRC"});
}

TEST_F(Archives, AnArchiveInAnArchiveIsRefused) {
  fails(1, "tar -czf inner d; tar -cf outer inner; profmill merge outer",
        {"outer/inner", "inside an archive"});
}

TEST_F(Archives, NoMemberEscapesTheOutputFolder) {
  succeeds(
      R"(tar -cPf p --transform 's,.*,../escaped,' d/a.txt; tar -rPf p --transform 's,.*,x/../../also,' d/a.txt
              tar -rPf p --transform "s,.*,$PWD/absolute," d/a.txt; tar -rPf p --transform 's,.*,.profmill/state,' d/a.txt)");
  fails(1, "profmill batch p --out-dir out", {"'../escaped' has no place", "'../also'"});
  fails(1, R"(profmill batch p --group-by '^(\.\./e)' --out-dir out)", {"'../e' has no place"});
  EXPECT_EQ(output_of("ls; cat out/$PWD/absolute"), "d\nout\np\nf:1:0\n");
}

TEST_F(Archives, NamedPipesMayBeFilledInTurn) {
  write("big", random_profile(1, {.functions = 20000}));
  succeeds(
      "mkfifo one two; (cat big >one; cat big >two) & timeout 60 profmill merge -j 1 one two | cmp "
      "- <(profmill merge big big)");
}

}  // namespace
}  // namespace profmill::test
