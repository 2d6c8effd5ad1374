#include <nlohmann/json.hpp>

#include "support/program_test.h"
#include "support/random_profile.h"

namespace profmill::test {
namespace {

class ArchiveOutputs : public ProgramTest {
 protected:
  ArchiveOutputs() {
    for (uint64_t day = 0; day < 12; ++day)
      write(fmt::format("in/{}/day-{}.txt", day % 3, day), random_profile(day));
    write("in/caf\xC3\xA9 " + std::string(150, 'n'), small_profile);
    succeeds("gzip in/0/day-0.txt");
  }
};

TEST_F(ArchiveOutputs, HoldWhatAFolderWouldWithRepeatableBytes) {
  REQUIRE("unzip");
  succeeds(
      "profmill batch in --keep 9 --out-dir folder; rm -r folder/.profmill; tar -czf in.tgz -C in "
      ".");
  for (const std::string name :
       {"o.tar", "o.tar.gz", "o.tar.xz", "o.tar.zst", "o.tar.bz2", "o.tgz", "o.zip"}) {
    succeeds(fmt::format(
        "rm -rf new x; mkdir x; profmill batch in --keep 9 -j 1 --out-dir new/{0}; {1}; diff -r x "
        "folder; cp new/{0} first; TZ=Asia/Tokyo profmill batch in.tgz --keep 9 -j 7 --out-dir "
        "new/{0}; cmp first new/{0}; cmp <(profmill merge first) <(profmill merge folder)",
        name,
        name.ends_with("zip") ? "LC_ALL=C.UTF-8 unzip -q new/o.zip -d x"
                              : "tar -C x -xf new/" + name));
    EXPECT_EQ(output_of("ls -A new"), name + "\n");
  }
}

TEST_F(ArchiveOutputs, TakeGroupsAndCarryNoRedactedName) {
  write("in/1/secret.txt", "Secret:5:1\n 1: 5\n");
  succeeds(
      "tar --zstd -cf in.tar.zst in; profmill batch in.tar.zst --group-by 'in/(.)/' --redact "
      "Secret --gcov --out-dir o.tar.zst; profmill check o.tar.zst --absent Secret");
  EXPECT_EQ(output_of("tar -tf o.tar.zst"), "0.gcov\n1.gcov\n2.gcov\n");
}

TEST_F(ArchiveOutputs, TheOldArchiveStaysUnlessEveryOutputIsMade) {
  succeeds("profmill batch in --out-dir o.zip; cp o.zip old");
  fails(3, "profmill batch in --min-functions 3 --out-dir o.zip --report r.json",
        {"o.zip is not written", "Wrote 0 outputs"});
  for (const Json& output : read_json("r.json")["outputs"]) EXPECT_EQ(output["status"], "refused");
  fails(1, "ulimit -f 4; profmill batch in --keep 20 --out-dir o.zip", {"File too large"});
  write("in/bad", "no profile");
  fails(1, "profmill batch in --keep 1 --out-dir o.zip", {"in/bad", "o.zip is not written"});
  EXPECT_EQ(output_of("cmp o.zip old; ls -A"), "in\no.zip\nold\nr.json\n");
  succeeds("profmill batch in --failure-mode warn --out-dir o.zip; cmp o.zip old");
}

TEST_F(ArchiveOutputs, AnArchiveThatIsHeldBackKeepsNothing) {
  write("in/large.txt", "a:3:1\n 1: 3\nb:2:1\n 1: 2\n");
  write("in/small.txt", "a:3:1\n 1: 3\n");
  fails(3, "profmill batch in --min-functions 2 --out-dir o.zip --report r.json", {"1 of"});
  EXPECT_EQ(read_json("r.json")["samples"]["after"], 0);
  EXPECT_EQ(read_json("r.json")["functions"]["after"], 0);
}

TEST_F(ArchiveOutputs, NeverReplaceAnInputOrBecomeOne) {
  succeeds("tar -cf a.tar in; cp a.tar in/b.tar");
  fails(2, "profmill batch a.tar --out-dir a.tar", {"would overwrite the input"});
  fails(2, "profmill batch a.tar --out-dir a.tar --in-place", {"--in-place"});
  fails(2, "profmill batch in --out-dir in/b.tar", {"not known to be an earlier output"});
  succeeds(
      "cmp a.tar in/b.tar; rm in/b.tar; profmill batch in --out-dir in/b.tar --dry-run; test ! -e "
      "in/b.tar");
  succeeds(
      "profmill batch in --out-dir in/b.tar; cp in/b.tar first; profmill batch in --out-dir "
      "in/b.tar; cmp first in/b.tar");
}

TEST_F(ArchiveOutputs, AFolderOfSuchANameStaysAFolder) {
  succeeds(
      "mkdir a.tar; profmill batch in --out-dir a.tar; profmill batch in --out-dir b.zip/; "
      "test -f a.tar/1/day-1.txt -a -f b.zip/1/day-1.txt");
}

TEST_F(ArchiveOutputs, ShardsGiveTheBytesOfOneMachine) {
  const std::string batch = "profmill batch in --keep 9 --parts parts --out-dir o.zip";
  succeeds(fmt::format(
      "profmill batch in --keep 9 --out-dir whole.zip; {0} --shard 0/2; {0} --shard 1/2; "
      "test ! -e o.zip; {0} --join 2; cmp whole.zip o.zip",
      batch));
  fails(1, "cp parts/0-of-2.part.tar parts/1-of-2.part.tar; " + batch + " --join 2",
        {"has been changed", "--shard 1/2"});
}

TEST_F(ArchiveOutputs, YesterdaysArchiveCanBeTheBaseline) {
  const std::string batch =
      "profmill batch in --out-dir o.tar.gz --baseline o.tar.gz --min-overlap 90%";
  write("in/new.txt", small_profile);
  succeeds("profmill batch in --exclude new.txt --out-dir o.tar.gz");
  EXPECT_THAT(succeeds(batch).err, HasSubstr("baseline"));
  write("in/new.txt", "other:1:1\n 1: 1\n");
  fails(3, batch, {"o.tar.gz/new.txt"});
  fails(3, "TMPDIR=/nonexistent " + batch, {"1 of 14 outputs"});
}

TEST_F(ArchiveOutputs, ALaterJobReadsTheArchive) {
  write("jobs.toml", R"([[job]]
name = "pack"
inputs = ["in"]
out-dir = "o.tar.zst"
[[job]]
name = "merge"
inputs = ["o.tar.zst"]
output = "all"
)");
  EXPECT_THAT(output_of("profmill run jobs.toml --dry-run"), HasSubstr("< o.tar.zst"));
  succeeds("profmill run jobs.toml; profmill run jobs.toml; cmp all <(profmill merge in)");
}

}  // namespace
}  // namespace profmill::test
