// An archive gives what its unpacked folder gives, or is refused whole.

#include <random>

#include <nlohmann/json.hpp>

#include "profmill/run.h"
#include "support/program_test.h"
#include "support/random_profile.h"

namespace profmill::test {
namespace {

struct Packer {
  const char* name;
  /// Each takes a list of paths on standard input, and is run in the tree.
  const char* create;
  const char* append;
  /// Makes `x` of `packed`, and unpacks `packed` into the folder `y`.
  const char* finish;

  friend std::ostream& operator<<(std::ostream& out, const Packer& packer) {
    return out << packer.name;
  }
};

void erase_errors(Json& part) {
  if (part.is_object()) part.erase("error");
  for (Json& inner : part) {
    if (inner.is_structured()) erase_errors(inner);
  }
}

class RandomTrees : public ProgramTest, public testing::WithParamInterface<Packer> {
 protected:
  size_t below(size_t limit) { return random_() % limit; }

  std::string any_file() {
    constexpr std::array names = {"a", "b.txt", "c d", "caf\xC3\xA9", "day-1", "day-2", "._a"};
    const std::string name = below(12) == 0 ? std::string(120, 'n') : names.at(below(names.size()));
    return fmt::format("{}/{}", folders.at(below(folders.size())), name);
  }

  /// Makes or replaces one path of the tree, and returns it.
  std::string change_tree(const ProfileShape& shape) {
    std::string path = any_file();
    const std::filesystem::path tree = folder() / "tree";
    std::filesystem::remove(tree / path);
    const size_t choice = below(10);
    const std::string other = choice == 0 ? folders.at(below(folders.size())) : any_file();
    std::error_code not_made;
    if (choice <= 1) {
      create_symlink((tree / other).lexically_relative((tree / path).parent_path()), tree / path);
    } else if (choice == 2 && is_regular_file(symlink_status(tree / other, not_made))) {
      create_hard_link(tree / other, tree / path);
    } else {
      write("tree/" + path, below(15) == 0 ? "no profile\n" : random_profile(random_(), shape));
    }
    return path;
  }

  /// Packs paths in a random order, some twice, and then appends changes.
  void pack(uint64_t seed) {
    random_.seed(seed);
    const ProfileShape shape{.functions = 5, .probes = seed % 3 == 0, .attributes = seed % 5 == 0};
    succeeds("rm -rf tree packed* x y; mkdir -p tree/d/p/q tree/d/r y");
    for (const char* step : {GetParam().create, GetParam().append, GetParam().append}) {
      std::string list;
      for (size_t count = step == GetParam().create ? 12 : below(4); count > 0; --count)
        list += change_tree(shape) + "\n";
      if (list.empty()) continue;
      write("list", below(3) == 0 ? list + list : list);
      succeeds(fmt::format("cd tree; {} <../list", step));
    }
    succeeds(GetParam().finish);
  }

  /// The report, with the status and the files written. Errors are left out, since a dangling link
  /// has other words in an archive.
  Json result_of(const std::string& command, const std::string& input) const {
    const Result result =
        sh(fmt::format("rm -rf out; mkdir out; profmill {} {} --report r.json || echo $?; "
                       "find out -type f ! -path '*/.profmill/*' | sort | xargs -d '\\n' -r md5sum",
                       command, input));
    Json report = Json::parse(replaced(read("r.json"), input + "/d/", "d/"));
    report.erase("run");
    erase_errors(report);
    report["written"] = result.out;
    return report;
  }

  static constexpr std::array folders = {"d", "d/p", "d/p/q", "d/r"};

 private:
  std::mt19937_64 random_{std::size(folders)};
};

TEST_P(RandomTrees, GiveWhatTheirUnpackedFoldersGive) {
  REQUIRE("bsdtar", "zip", "unzip");
  for (uint64_t seed = 0; seed < 15; ++seed) {
    pack(seed);
    for (const std::string command :
         {"merge -o out/p", "merge -o out/p --failure-mode warn --source-by '/(p|r)/' --keep 4",
          "merge -o out/p --failure-mode warn --latest 3 --exclude 'c d'",
          "batch --out-dir out --failure-mode warn",
          "batch --out-dir out --failure-mode warn --group-by 'd/([^/]+)'"}) {
      const std::string threads = fmt::format(" -j {}", 1 + seed % 4);
      EXPECT_EQ(Json::diff(result_of(command, "y"), result_of(command + threads, "x")).dump(), "[]")
          << seed << " " << command;
    }
  }
}

// Without -P, tar puts off making a link with `..`, and may then make one that was replaced.
INSTANTIATE_TEST_SUITE_P(
    All, RandomTrees,
    testing::Values(Packer{"tar", "tar -cf ../packed -T -", "tar -rf ../packed -T -",
                           "cp packed x; tar -xPf packed -C y"},
                    Packer{"pax_gzip", "tar --format=pax -cf ../packed -T -",
                           "tar -rf ../packed -T -", "gzip <packed >x; tar -xPf packed -C y"},
                    Packer{"bsdtar_xz", "bsdtar -cf ../packed -T -", "bsdtar -rf ../packed -T -",
                           "xz -T2 --block-size=3000 <packed >x; tar -xPf packed -C y"},
                    Packer{"zip", "zip -qy ../packed.zip -@", "zip -qy ../packed.zip -@",
                           "cp packed.zip x; unzip -qo packed.zip -d y"}),
    testing::PrintToStringParamName());

class DamagedArchives : public ProgramTest {
 protected:
  /// The total of `f` after merging the bytes with a good file; none if that fails.
  std::optional<uint64_t> total_with(const std::string& bytes, FailureMode mode) const {
    write("damaged", bytes);
    const Ledger ledger = run({.inputs = {{folder() / "damaged"}, {folder() / "good"}},
                               .failures = {.mode = mode},
                               .threads = 1})
                              .ledger;
    if (ledger.status != Ledger::Status::done) return std::nullopt;
    return ledger.samples.after;
  }
};

TEST_F(DamagedArchives, EveryCutAndFlippedBitLosesNoMemberInSilence) {
  REQUIRE("bsdtar", "zip");
  // The names differ in one bit, so that a flip could make one member replace the other.
  write("1", "f:1:0\n");
  write("3", "f:10:0\n");
  write("good", "f:100:0\n");
  for (const std::string pack :
       {"tar -b 1 -c 1 3", "tar -cz 1 3", "tar -cj 1 3", "tar -cJ 1 3", "tar --zstd -c 1 3",
        "(tar -c 1 3 | xz -T2 --block-size=1024)", "(zip -qX z.zip 1 3; cat z.zip)",
        "(zip -qX - 1 3 | cat)", "bsdtar --format zip --options zip64 -b 1 -cf - 1 3"}) {
    const std::string whole = output_of(pack);
    const bool is_plain = pack.starts_with("tar -b");
    ASSERT_EQ(total_with(whole, FailureMode::any), 111) << pack;
    for (size_t at = 0; at < whole.size(); ++at) {
      EXPECT_THAT(total_with(whole.substr(0, at), FailureMode::skip), testing::AnyOf(100, 111))
          << pack << " cut at " << at;
      // A plain tar file has checksums only for its headers.
      if (is_plain && at / 512 % 2 == 1) continue;
      for (int bit = 0; bit < (is_plain ? 1 : 8); ++bit) {
        std::string flipped = whole;
        flipped[at] = static_cast<char>(flipped[at] ^ 1 << bit);
        const std::optional<uint64_t> total = total_with(flipped, FailureMode::any);
        EXPECT_EQ(total.value_or(111), 111) << pack << " bit " << bit << " at " << at;
      }
    }
  }
}

}  // namespace
}  // namespace profmill::test
