// Random jobs on random layouts of files, links, outputs and reports. Each job either leaves its
// inputs alone and gives the same files three times, or is refused and writes nothing.

#include <filesystem>
#include <map>
#include <random>

#include "support/job_test.h"

namespace profmill::test {
namespace {

namespace fs = std::filesystem;

/// By path, a file's content, or where a link leads.
using Tree = std::map<std::string, std::string>;

class Rerun : public JobTest, public ::testing::WithParamInterface<int> {
 protected:
  template <class Item = const char*>
  Item pick(std::initializer_list<Item> items) {
    return items.begin()[random_() % items.size()];
  }
  bool one_in(uint64_t chances) { return random_() % chances == 0; }

  std::string some_folder() {
    return pick({"in", "in", "in/sub", "in/out", "out", "out", "in/dir"});
  }

  void make_layout() {
    fs::remove_all(folder());
    fs::create_directories(folder() / "in/sub");
    fs::create_directories(folder() / "out");
    write("in/x-0.txt", profile("f", 1000) + profile("g", 100) + profile("h", 10));
    for (uint64_t i = random_() % 5; i > 0; --i) {
      const std::string where = pick({"in", "in", "in/sub", "in/sub", "in/out"});
      write(where + pick({"/x-1.txt", "/y-1.txt", "/y-2.txt", "/x.txt", "/y.afdo"}),
            profile("f", 100 * i) + profile(fmt::format("f{}", i), 10 * i) + profile("g", i));
    }
    for (uint64_t i = random_() % 4; i > 0; --i) {
      const auto [link, target] =
          pick<std::pair<const char*, const char*>>({{"in/x-latest", "x-0.txt"},
                                                     {"in/dir", "sub"},
                                                     {"in/dir", "../out"},
                                                     {"in/y-3.txt", "../out/all.afdo"},
                                                     {"in/y-4.txt", "../out/x.txt"},
                                                     {"out/x.txt", "../in/x-0.txt"},
                                                     {"out/x-0.txt", "../in/x-0.txt"},
                                                     {"out/x-0.txt", "y-1.txt"},
                                                     {"out/all.afdo", "../in/x-0.txt"},
                                                     {"out/all.afdo", "../in/new.afdo"},
                                                     {"out/r.json", "../in/x-0.txt"},
                                                     {"out/x.txt", "../in/x-9.txt"},
                                                     {"out/sub", "../in/sub"}});
      std::error_code exists;
      fs::create_symlink(target, folder() / link, exists);
    }
    std::error_code exists;
    if (one_in(5)) fs::create_hard_link(folder() / "in/x-0.txt", folder() / "out/y-1.txt", exists);
  }

  std::string make_job() {
    std::string job = "[[job]]\nkeep-samples = '95%'\nfailure-mode = 'warn'\n";
    job += fmt::format("inputs = {}\n",
                       pick({"['in']", "['in']", "['in/sub']", "['in', 'out']", "['out']"}));
    if (one_in(2)) {
      job += fmt::format("output = '{}/", some_folder());
      job += pick({"all.afdo'\n", "other.txt'\n"});
    } else {
      job += fmt::format("out-dir = '{}'\n", some_folder());
      job += pick({"", "", "group-by = '([xy])-'\n", "group-by = '([xy])[-.]'\n"});
      job += pick({"", "", "compress = 'gzip'\n", "prune = true\n"});
    }
    job += pick({"", "", "latest = 2\n", "include = '*.txt'\n", "exclude = 'x.*'\n"});
    if (one_in(2)) job += fmt::format("report = '{}/r.json'\n", some_folder());
    return job;
  }

  Tree tree() const {
    Tree files;
    for (const auto& entry : fs::recursive_directory_iterator(folder())) {
      const std::string path = entry.path().lexically_relative(folder());
      if (entry.is_symlink()) {
        files[path] = "-> " + fs::read_symlink(entry).native();
      } else {
        files[path] = entry.is_directory() ? "a folder" : read(path);
      }
    }
    return files;
  }

  /// A report lists the files of the run before as skipped, and the state holds such reports.
  static Tree profiles_of(Tree files) {
    std::erase_if(files, [](const auto& file) {
      return file.first.ends_with(".json") || file.first.find(".profmill/") != std::string::npos;
    });
    return files;
  }

  /// Returns whether the job was refused.
  bool try_seed(uint64_t seed) {
    random_.seed(seed);
    make_layout();
    std::string jobs = make_job();
    if (one_in(3)) jobs += make_job();
    write("j.toml", jobs);
    const Tree before = tree();
    SCOPED_TRACE(fmt::format("seed {}\n{}{}", seed, jobs, testing::PrintToString(before)));

    const Result first = sh("profmill run j.toml");
    const Tree after_first = tree();
    if (first.status == 2) {
      EXPECT_EQ(after_first, before) << first.err;
      return true;
    }
    for (const auto& [path, content] : before) {
      if (path.starts_with("in/") && jobs.find("['in'") != std::string::npos) {
        EXPECT_EQ(after_first.at(path), content) << path << "\n" << first.err;
      }
    }
    for (int run = 2; run <= 3; ++run) {
      const Result again = sh("profmill run j.toml");
      EXPECT_NE(again.status, 2) << again.err;
      EXPECT_EQ(profiles_of(tree()), profiles_of(after_first)) << first.err << again.err;
    }
    return false;
  }

  std::mt19937_64 random_;
};

INSTANTIATE_TEST_SUITE_P(Seeds, Rerun, ::testing::Range(0, 4));

TEST_P(Rerun, InputsStayAndOutputsRepeat) {
  constexpr uint64_t seeds = 150;
  uint64_t refused = 0;
  for (uint64_t i = 0; i < seeds && !HasFailure(); ++i)
    refused += try_seed(static_cast<uint64_t>(GetParam()) * seeds + i) ? 1U : 0U;
  EXPECT_GT(refused, seeds / 10);
  EXPECT_LT(refused, seeds * 7 / 10);
}

}  // namespace
}  // namespace profmill::test
