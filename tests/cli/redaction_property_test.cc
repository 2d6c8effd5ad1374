// Plants secret names in every place of every format, redacts them by every route, and searches all
// that is left behind.

#include <random>

#include <nlohmann/json.hpp>

#include "support/gcov_bytes.h"
#include "support/leak_test.h"

namespace profmill::test {
namespace {

const std::vector<std::string> secrets = {"Secret",        "_ZN6Secret3runEv",
                                          "Secret.llvm.1", "Secret.llvm.2",
                                          "_ZTV6Secret",   "lib/Secret.c;helper"};
const std::vector<std::string> others = {"pub",        "pub2",       "_Z3pubv",
                                         "pub.llvm.1", "pub.llvm.2", "_ZTV3pub"};

enum class Family : uint8_t { plain, contexts, probes, gcov, instr };

std::ostream& operator<<(std::ostream& out, Family family) {
  return out << std::array{"plain", "contexts", "probes", "gcov", "instr"}.at(
             static_cast<size_t>(family));
}

class RedactionProperty : public LeakTest, public testing::WithParamInterface<Family> {
 protected:
  uint64_t below(uint64_t limit) { return random_() % limit; }

  std::string one_of(const std::vector<std::string>& choices) {
    return choices[below(choices.size())];
  }

  /// Contexts cannot hold the last secret, nor would a sample profile have it.
  std::string name() { return below(2) == 0 ? secrets[below(secrets.size() - 1)] : one_of(others); }

  std::string sample_text() {
    const Family family = GetParam();
    std::string text;
    for (const std::string& function : {name(), name(), name(), name(), secrets[0], others[0]}) {
      std::string key = function;
      if (family == Family::contexts)
        key = below(2) == 0 || function == others[0] ? fmt::format("[{}]", key)
                                                     : fmt::format("[{}:1 @ {}]", name(), key);
      text += fmt::format("{}:{}:1\n 1: 9 {}:2\n 2: 5\n 3: {}:3\n  1: 3 {}:1\n", key, 17 + below(3),
                          name(), name(), name());
      if (family == Family::probes) text += fmt::format("  !CFGChecksum: {}\n", 1 + below(2));
      text += fmt::format(" 4: vtables {}:2\n", name());
      if (family == Family::probes)
        text += fmt::format(" !CFGChecksum: {}\n", below(6) == 0 ? 2 : 1);
    }
    return text;
  }

  std::string instr_text() {
    std::string text = ":ir\n";
    for (const std::vector<std::string>* names : {&secrets, &others}) {
      for (const std::string& function : *names) {
        text += fmt::format("{}\n1\n{}\n2\n0\n1\n1\n{}:3\n2\n1\n1\n{}:4\n", function,
                            below(20) == 0 ? "2\n7\n7" : "1\n7", name(),
                            below(2) == 0 ? "_ZTV6Secret" : "_ZTV3pub");
      }
    }
    return text;
  }

  void write_input(const std::string& path) {
    const Family family = GetParam();
    write("text", family == Family::instr ? instr_text() : sample_text());
    std::vector<std::string> formats = {"--text", "--prof-sym-list symbols",
                                        "--compress-all-sections --prof-sym-list symbols"};
    if (family == Family::plain) formats.emplace_back("--binary");
    if (family == Family::instr) formats = {"--text", "--binary"};
    if (family == Family::gcov) formats = {"--gcov-version legacy"};
    std::string bytes = output_of("profmill merge text " + one_of(formats));
    if (family == Family::gcov) {
      bytes = below(3) == 0 ? gcov_version_3(name() + ".c", 1)
                            : gcov_with_module(bytes, name() + ".c", name() + ".h", "-D" + name());
    }
    write(path, bytes);
  }

  std::string random_options() {
    const bool is_sampled = GetParam() != Family::instr;
    std::string options = one_of({"--redact Secret", "--redact-list list",
                                  "--no-function 'Sec+ret' --filter-scope all",
                                  "--function pub --function '^f$' --filter-scope all"});
    for (const char* extra : {"--match-renamed", "-r map", "--keep 2", "--max-call-targets 1"}) {
      if (below(3) == 0) options += fmt::format(" {}", extra);
    }
    if (is_sampled && below(3) == 0)
      options += " --convert-sample-profile-layout " + one_of({"nest", "flat"});
    std::vector<std::string> formats = {"", "", "--text"};
    if (is_sampled) formats.insert(formats.end(), {"--use-md5", "--compress-all-sections"});
    if (is_sampled && GetParam() != Family::probes)
      formats.push_back("--gcov-version " + one_of({"2", "3"}));
    return options + " --allow-empty --source-by 'in/(.)' " + one_of(formats);
  }

  void check_route(const std::string& command) {
    SCOPED_TRACE(command);
    const std::string job =
        command +
        " --report left/r.json --report left/r.csv --report left/r.md --report left/r.html";
    succeeds(fmt::format(
        "rm -rf left one; mkdir left; {0} 2>left/log; cp -r left one; {0} 2>>left/log", job));
    EXPECT_EQ(leaks_in("left", secrets), "");
    succeeds(
        fmt::format("rm -r left; mkdir left; for i in 0 1; do {0} --shard $i/2; done 2>left/log; "
                    "{0} --join 2 2>>left/log",
                    job));
    EXPECT_EQ(leaks_in("left", secrets), "");
    succeeds("same -x '.profmill*' -x log one left");
    if (command.find("--use-md5") == std::string::npos)
      succeeds("profmill check left/out --absent Secret");
  }

  void check_seed(uint64_t seed) {
    SCOPED_TRACE(seed);
    random_.seed(seed);
    write("symbols", fmt::format("{}\n{}\n{}\n", secrets[1], name(), name()));
    write("list", "unused\nSecret\n");
    write("map", "pub2 Secret\n_ZN6Secret3runEv pub3\n");
    for (const char* path : {"in/a1", "in/a2", "in/b1", "in/b2"}) write_input(path);
    ASSERT_NE(leaks_in("in", secrets), "");
    check_route(fmt::format("profmill merge in {} -o left/out", random_options()));
    check_route(fmt::format("profmill batch in {} {} --out-dir left/out", random_options(),
                            one_of({"", "--group-by 'in/(.)'", "--compress gzip"})));
  }

 private:
  std::mt19937_64 random_;
};

TEST_P(RedactionProperty, NoByteOfASecretIsLeftAndShardsAgree) {
  const char* const seeds = std::getenv("PROFMILL_TEST_SEEDS");
  for (uint64_t seed = 0; seed < (seeds != nullptr ? std::stoull(seeds) : 8) && !HasFailure();
       ++seed)
    check_seed(seed);
}

INSTANTIATE_TEST_SUITE_P(All, RedactionProperty,
                         testing::Values(Family::plain, Family::contexts, Family::probes,
                                         Family::gcov, Family::instr));

}  // namespace
}  // namespace profmill::test
