// Files and machines that misbehave. Nothing may crash or hang, and the old output must stay.

#include <filesystem>

#include "io/file.h"
#include "profmill/error.h"
#include "support/program_test.h"
#include "support/random_profile.h"
#include "support/raw_profile.h"
#include "support/recording.h"

namespace profmill::test {
namespace {

/// Enough for a small input, and far too little for a length that is believed unchecked.
/// AddressSanitizer reserves terabytes, so there its own limit takes over.
const std::string capped =
    PROFMILL_SANITIZED ? "ASAN_OPTIONS=$ASAN_OPTIONS:max_allocation_size_mb=256 timeout 20 profmill"
                       : "prlimit --data=268435456 timeout 20 profmill";

class Faults : public ProgramTest {
 protected:
  Faults() { write("out", "old"); }
  void TearDown() override { EXPECT_EQ(read("out"), "old"); }

  void refuses_cuts(const std::string& bytes, std::string_view command = "merge") const {
    write("cut", bytes);
    succeeds(fmt::format("{} {} cut -j2 -o whole", capped, command));
    for (size_t twentieth = 1; twentieth <= 20; ++twentieth) {
      const size_t size = (bytes.size() * twentieth / 20) - 1;
      SCOPED_TRACE(size);
      write("cut", bytes.substr(0, size));
      fails(1, fmt::format("{} {} cut -j2 -o out", capped, command), {"cut: "});
    }
  }
};

TEST_F(Faults, CutSampleProfilesAreRefused) {
  write("in", random_profile(1));
  for (const char* format : {"--extbinary", "--compress-all-sections --use-md5", "--gcov",
                             "--gcov --gcov-version 3", "--gcov --gcov-version legacy"}) {
    SCOPED_TRACE(format);
    refuses_cuts(output_of(fmt::format("profmill merge in {}", format)));
  }
  // Raw binary has no end mark between functions.
  write("in", "main:300:10\n 1: 100\n 2.1: 150 draw:90 idle:60\n 3: step:50\n  1: 50\n");
  refuses_cuts(output_of("profmill merge in --binary"));
}

TEST_F(Faults, CutInstrumentationProfilesAndRecordingsAreRefused) {
  write("in", raw_profile());
  refuses_cuts(raw_profile());
  refuses_cuts(output_of("profmill merge in"));
  RecordingBuilder recording;
  recording.map(1, 0x10000, 0x1000, 0, "/app");
  recording.sample(1, 0x10008, 5);
  refuses_cuts(recording.file(), "hotspots");
}

TEST_F(Faults, CutCodecsAndArchivesAreRefused) {
  write("in", random_profile(1));
  for (const char* packer : {"gzip <in", "bzip2 <in", "xz <in", "zstd <in", "tar -cz in"}) {
    SCOPED_TRACE(packer);
    refuses_cuts(output_of(packer));
  }
}

TEST_F(Faults, AnUnreadableFileOrFolderIsNamed) {
  write("in/good", small_profile);
  write("in/sub/secret", small_profile);
  // Root reads anything, until it gives up these two rights.
  const std::string merge =
      "$([ $(id -u) = 0 ] && echo setpriv --bounding-set=-dac_override,-dac_read_search) "
      "profmill merge in -o out";
  fails(1, "chmod 0 in/sub/secret; " + merge, {"in/sub/secret", "Permission denied"});
  fails(1, "chmod 0 in/sub; " + merge, {"in/sub", "Permission denied"});
  succeeds("chmod 700 in/sub");
}

TEST_F(Faults, AFileThatShrinksWhileItIsReadIsRefused) {
  write("in", small_profile);
  io::InputStream stream = io::open_file(folder() / "in");
  std::filesystem::resize_file(folder() / "in", 12);
  EXPECT_THAT([&] { std::move(stream).take_all(); },
              testing::ThrowsMessage<Error>(HasSubstr("shrank")));
}

TEST_F(Faults, ALoopOfLinksEnds) {
  fails(1, "ln -s a b; ln -s b a; timeout 20 profmill merge a -o out", {"a: ", "symbolic links"});
  write("in", small_profile);
  fails(1, "timeout 20 profmill merge in -o a", {"a: ", "symbolic links"});
}

TEST_F(Faults, AFirstNameThatLooksLikeASignatureReadsBack) {
  for (const char* body : {"\xfe\xff!:1:0\n", "\x1f\x8b\x08:1:0\n", "---\n1\n1\n5\n"}) {
    const std::string once = merged(std::string("#\n") + body);
    EXPECT_EQ(merged(once), once);
  }
}

TEST_F(Faults, InliningEndsAtItsLimitInEveryFormat) {
  std::string deep = "f:1:0\n";
  for (size_t depth = 1; depth <= 4096; ++depth) deep += std::string(depth, ' ') + "1: f:1\n";
  write("in", deep + std::string(4097, ' ') + "1: 1\n");
  for (const char* format : {"--extbinary", "--binary", "--gcov"})
    succeeds(fmt::format("profmill merge in {} | profmill merge - --text | cmp - in", format));
}

}  // namespace
}  // namespace profmill::test
