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

TEST_F(Archives, RepeatedAndAppendedEntriesCountAsTheyWouldUnpack) {
  const auto total = [&] { return output_of("gzip <p | profmill merge - --text"); };
  succeeds("find d | tar -cf p -T -");
  EXPECT_EQ(total(), "f:111:0\n");
  succeeds(
      R"(ln -s a.txt d/soft; ln d/a.txt d/hard; tar -cf p d/a.txt d/soft d/hard; rm d/soft d/a.txt
              echo f:20:0 >d/soft; echo f:300:0 >d/a.txt; tar -rf p d/soft d/a.txt)");
  EXPECT_EQ(total(), "f:321:0\n");
}

TEST_F(Archives, LinksToFoldersAreFollowed) {
  REQUIRE("zip");
  for (const char* pack : {"tar -czf p d", "zip -qry - d >p"}) {
    succeeds(fmt::format("ln -sfn sub d/current; {}", pack));
    EXPECT_EQ(output_of("profmill merge p --text"), "f:111:0\n") << pack;
    EXPECT_EQ(output_of("profmill merge p --text --include '*current/*'"), "f:110:0\n") << pack;
    fails(1, fmt::format("ln -sfn . d/current; {}; profmill merge p", pack),
          {"p/d/current", "form a loop"});
  }
}

TEST_F(Archives, LinksCannotMultiplyTheFilesWithoutEnd) {
  fails(1,
        "for i in $(seq 30); do mkdir d/$i; ln -s ../$((i + 1)) d/$i/a; ln -s ../$((i + 1)) "
        "d/$i/b; done; tar -cf p d; profmill merge p",
        {"too many paths"});
}

TEST_F(Archives, TheFirstPathWinsAConflictWhateverTheStoredOrder) {
  write("c/1", "f:1:0\n 1: 1\n !CFGChecksum: 1\n");
  write("c/2", "f:2:0\n 1: 2\n !CFGChecksum: 2\n");
  write("i/1", ":ir\nf\n7\n1\n5\n");
  write("i/2", ":ir\nf\n7\n2\n6\n6\n");
  for (const char* name : {"c", "i"}) {
    const std::string expected = output_of(fmt::format("profmill merge {} --text", name));
    succeeds(fmt::format("tar -czf p {0}/2 {0}/1", name));
    EXPECT_EQ(output_of("profmill merge p --text"), expected);
    EXPECT_EQ(output_of("cat p | TMPDIR=/nonexistent profmill merge - --text"), expected);
  }
}

TEST_F(Archives, AZipIsReadByItsDirectory) {
  REQUIRE("zip");
  write("make.py", R"(
import sys, zipfile
with zipfile.ZipFile(sys.stdout.buffer, "w", int(sys.argv[1])) as archive:
    for name, count in ("a", 1), ("gone", 10), ("w\\b", 100):
        archive.writestr(name, f"f:{count}:0\n" + "# filler\n" * 99)
    del archive.filelist[1]
    archive.filelist[1].create_system = 0
)");
  for (const int method : {0, 8, 12, 14}) {
    succeeds(fmt::format("python3 make.py {} | cat >p", method));
    EXPECT_EQ(output_of("profmill merge p --text"), "f:101:0\n") << method;
    EXPECT_EQ(output_of("gzip <p | profmill batch - --out-dir out; cat out/w/b"), "f:100:0\n");
  }
  EXPECT_EQ(output_of("zip -qr -s 1m one.zip d; profmill merge one.zip --text"), "f:111:0\n");
  fails(1, "zip -qr -P word locked.zip d; profmill merge locked.zip", {"locked.zip", "encrypted"});
}

TEST_F(Archives, PaddingLargeDictionariesAndFramesAreNoDamage) {
  REQUIRE("bsdtar");
  for (const char* pack :
       {"bsdtar -czf - d | cat", "bsdtar -cjf - d | cat", "bsdtar -cJf - d | cat",
        "bsdtar --zstd -cf - d | cat", "bsdtar --format zip -cf - d | cat",
        "tar -c d | xz --lzma2=dict=128MiB,mf=hc3", "tar -c d | xz -T2 --block-size=1000",
        "tar -c d | split -b 1000 - piece; zstd -qc piece*"}) {
    EXPECT_EQ(output_of(fmt::format("({}) >p; profmill merge p --text", pack)), "f:111:0\n")
        << pack;
  }
}

TEST_F(Archives, MembersMayHaveHolesOrBeTooLargeToHold) {
  write("d/large.txt", "f:1000:0\n#" + std::string(17 << 20, '#') + "\n");
  succeeds("gzip -k d/a.txt; truncate -s 1M d/a.txt.gz; tar -cSf p d; gzip -1 <p >q");
  for (const char* command : {"merge p", "merge q", "merge p --latest 9", "merge q --latest 9"})
    EXPECT_EQ(output_of(fmt::format("profmill {} --text", command)), "f:1112:0\n") << command;
  fails(1, "profmill merge q --max-input-size 2M", {"q/d/large.txt", "--max-input-size"});
  EXPECT_EQ(
      output_of("head -c -20000 q >cut; profmill merge cut d/a.txt --failure-mode warn --text"),
      "f:1:0\n");
}

class LargerArchive : public ProgramTest {
 protected:
  LargerArchive() {
    for (uint64_t day = 10; day < 50; ++day)
      write(fmt::format("d/{}/{}", day % 2, day), random_profile(day, {.functions = 2000}));
    succeeds("find d -type f | sort -r | tar -czf p -T -");
  }

  /// How many times over the command reads the archive.
  double passes_of(const std::string& command) const {
    const std::string bytes = output_of(fmt::format(
        "ASAN_OPTIONS=detect_leaks=0 strace -qq -ff -y -e read,pread64 -o trace {} >/dev/null; cat "
        "trace.* | awk '/\\/p>/ {{sum += $NF}} END {{print sum}}'; rm trace.*",
        command));
    return std::stod(bytes) / static_cast<double>(read("p").size());
  }
};

TEST_F(LargerArchive, IsDecompressedOnce) {
  REQUIRE("strace");
  for (const char* command :
       {"merge p -o out", "merge p --latest 30 -o out", "batch p --out-dir each",
        "batch p --group-by 'd/(.)' --out-dir groups"})
    EXPECT_LT(passes_of(fmt::format("profmill {}", command)), 1.5) << command;
  EXPECT_LT(passes_of("env TMPDIR=/nonexistent profmill merge p -o out"), 1.5);
}

TEST_F(LargerArchive, IsReadAgainIfThereIsNoRoomOnDisk) {
  for (const char* limit : {"export TMPDIR=/nonexistent", "ulimit -f 3000"}) {
    for (const char* options : {"", "--group-by 'd/(.)'"}) {
      succeeds(fmt::format(
          "rm -rf a b; {0}; profmill batch p {1} --keep 9 --out-dir a; mkdir -p top; cp -r d top; "
          "profmill batch top {1} --keep 9 --out-dir b; diff -r -x .profmill a b",
          limit, options));
    }
  }
}

TEST_F(LargerArchive, WorksWithShardsAndResuming) {
  succeeds(R"(profmill merge d -o whole
              for step in '--shard 0/2' '--shard 1/2' '--join 2'; do profmill merge p $step -o joined; done
              cmp whole joined; profmill batch p --out-dir out
              echo f:1:0 >d/0/10; tar -czf p d)");
  EXPECT_THAT(succeeds("profmill batch p --out-dir out").err,
              HasSubstr("Wrote 1 output to out; 39 up to date"));
  // The state is now newer than the archive, so no member is kept while listing.
  succeeds(
      "touch -d yesterday p; for to in out new; do profmill batch p --group-by 'd/(.)' --prune "
      "--out-dir $to; done; diff -r -x .profmill out new");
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
