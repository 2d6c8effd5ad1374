#include "support/fixtures/redaction.h"

namespace profmill::test {
namespace {

TEST_F(Redacting, EachWayOfAskingRemovesTheSame) {
  write("list", "\xEF\xBB\xBF# names\r\n\r\nunused\rSecret \r\n");
  for (const char* options :
       {"--redact Secret", "--redact-list list", "--no-function Secret --filter-scope all",
        "--function '^(main|pub|_ZTV3Pub)$' --filter-scope all"})
    EXPECT_EQ(output_of(fmt::format("profmill merge in --text {}", options)), sampled_without)
        << options;
  write("j.toml", "inputs = ['in']\noutput = 'out/p.txt'\nredact-list = ['list']\n");
  succeeds("cd out; profmill run ../j.toml");
  EXPECT_EQ(read("out/p.txt"), sampled_without);
}

TEST_F(Redacting, PatternsSeeDemangledNamesAndLocalSymbols) {
  succeeds("rm -r in");
  EXPECT_EQ(merged("_ZN2ns1fEi:3:0\ng:2:0\n", R"(--redact '^ns::f\(int\)$')"), "g:2:0\n");
  EXPECT_EQ(merged("_ZN2ns1fEi:3:0\nmint:2:0\n", "--function int --filter-scope all"),
            "mint:2:0\n");
  write("local", ":ir\na.c;f\n1\n1\n1\na.c:f\n1\n1\n1\nb.c;g\n1\n1\n1\nc.c;h\n1\n1\n1\n");
  EXPECT_EQ(items_of(R"(local --redact '^f$' --redact '^b\.c$')"), ":ir c.c;h 1 1 1 ");
}

TEST_F(Redacting, TheSymbolListLosesTheName) {
  write("symbols", "Secret\npub\n_Z11OtherSecretv\n");
  write("map", "pub open\n");
  succeeds("profmill merge in --prof-sym-list symbols -o listed");
  for (const char* options : {"listed", "listed --use-md5", "listed -r map --compress-all-sections",
                              "in --prof-sym-list symbols"}) {
    succeeds(fmt::format("profmill merge {} --redact Secret -o out/p", options));
    EXPECT_EQ(leaks_in("out"), "") << options;
    EXPECT_THAT(output_of("profmill show out/p"), HasSubstr("Symbols:    1\n"));
  }
}

TEST_F(Redacting, VtablesLoseTheName) {
  EXPECT_EQ(items_of("counted --redact Secret"),
            ":ir main 1 1 9 2 0 1 1 pub:4 2 1 1 _ZTV3Pub:4 pub 3 1 4 ");
  succeeds("profmill merge counted --redact Secret -o out/p");
  EXPECT_EQ(leaks_in("out", {"Secret", "_ZTV6Secret"}), "");
  for (const char* input : {"in", "counted"}) {
    EXPECT_THAT(items_of(input), HasSubstr("_ZTV"));
    EXPECT_THAT(items_of(fmt::format("{} --keep-vtable-symbols=false", input)),
                Not(HasSubstr("_ZTV")));
  }
}

TEST_F(Redacting, GcovLosesPathsFlagsAndNamesThatItWouldCutToAMatch) {
  write("v3", gcov_version_3("src/Secret.c", 1));
  const std::string legacy = output_of("echo f:1:1 | profmill merge - --gcov-version legacy");
  write("modules/1", gcov_with_module(legacy, "Secret.c", "a.c"));
  write("modules/2", gcov_with_module(legacy, "a.c", "Secret.c"));
  write("modules/3", gcov_with_module(legacy, "b.c", "a.c", "-DSecret"));
  succeeds("for p in v3 modules; do profmill merge $p --redact Secret -o out/$p; done");
  EXPECT_EQ(leaks_in("out"), "");
  EXPECT_EQ(output_of("profmill merge out/v3 --text"), "f:9:7\n 1: 9\n");
  EXPECT_THAT(read("out/modules.imports"), HasSubstr("b.c: a.c"));

  write("clone", "Secret.part.0:5:0\n 1: 5\nf:2:0\n 1: 2 Secret.cold:1\n");
  succeeds("profmill merge clone --redact '^Secret$' --gcov -o out/p --report out/r.json");
  EXPECT_EQ(leaks_in("out"), "");
  EXPECT_EQ(read_json("out/r.json")["samples"]["after"], 2);
}

TEST_F(Redacting, ANameThatMatchesOnlyAfterRenamingGoes) {
  write("map", "pub Secret2\nSecret open\n");
  EXPECT_THAT(
      output_of("profmill merge in -r map --redact Secret --text"),
      testing::AllOf(Not(HasSubstr("Secret")), Not(HasSubstr("pub")), HasSubstr("open:60")));
  write("old", "f.llvm.1:5:0\n");
  write("new", "f.llvm.2:5:0\ng:1:0\n");
  EXPECT_EQ(output_of(R"(profmill merge old new --match-renamed --redact 'llvm\.2' --text)"),
            "g:1:0\n");
}

TEST_F(Redacting, SharesStillHold) {
  write("a", "f:10:0\nSecret:10:0\n");
  write("b", "f:100:0\nSecret:100:0\n");
  const std::string job =
      "profmill merge --source a=a --source b=b --share a=50 --redact Secret -o p.txt ";
  for (const std::string& command :
       {job + "--match-renamed", fmt::format("{0} --shard 0/1; {0} --join 1", job)})
    EXPECT_EQ(output_of(command + "; cat p.txt"), "f:200:0\n") << command;
}

TEST_F(Redacting, ReportsLogsAndStateGiveCountsAndNumbers) {
  write("in/bad", "f:1:1\nSecret\n");
  write("in/c1",
        "Secret:1:1\n 1: 1\n !CFGChecksum: 1\nSecret:1:1\n 1: 1\n !CFGChecksum: 2\npub:1:1\n");
  const std::string job =
      "profmill batch in --redact Secret --redact Secretive --failure-mode warn --keep 1 --out-dir "
      "out/o "
      "--report out/r.json --report out/r.csv --report out/r.md --report out/r.html";
  succeeds(fmt::format("{0} --dry-run &>out/plan; {0} 2>out/log; {0} 2>out/resumed", job));
  EXPECT_EQ(leaks_in("out"), "");
  for (const char* phrase :
       {"--redact pattern 2 matched nothing", "in/bad: line 2: expected a function header",
        "(withheld)", "the hottest is redacted", "Redacted 3 names"})
    EXPECT_THAT(read("out/resumed"), HasSubstr(phrase));
  const Json report = read_json("out/r.json");
  EXPECT_EQ(report["redacted"]["patterns"][0],
            Json({{"origin", "--redact"}, {"number", 1}, {"names", 3}}));
  EXPECT_EQ(report["steps"][1]["name"], "redact");
  EXPECT_EQ(report["steps"][1]["samples"], Json({{"before", 212}, {"after", 81}}));
}

TEST_F(Redacting, StateForgetsTheNamesOfAnEarlierRunWithoutIt) {
  succeeds("cp in/a in/b; profmill batch in --keep 1 --out-dir out");
  ASSERT_NE(leaks_in("out/.profmill"), "");
  fails(0, "rm in/b; profmill batch in --redact Secret --out-dir out", {"1 stale output"});
  EXPECT_EQ(leaks_in("out/.profmill"), "");
}

TEST_F(Redacting, OnlyExplainNamesOneAndStateStillDoesNot) {
  for (int run = 0; run < 2; ++run) {
    EXPECT_THAT(succeeds("profmill batch in --redact Secret --explain Secret --out-dir out").err,
                HasSubstr("Secret in out/a: removed by redact"));
    EXPECT_EQ(leaks_in("out"), "");
  }
}

TEST_F(Redacting, BadPatternsAndListsAreRefusedWithoutBeingShown) {
  write("list", "ok\n(Secret\n");
  write("empty", "# nothing\n");
  write("map", "Secret\n");
  for (const auto& [status, options, phrase] :
       {std::tuple(2, "--redact ok --redact 'Secret|'", "--redact pattern 2 is not"),
        {2, "--redact ''", "--redact pattern 1 is empty"},
        {1, "--redact-list list", "line 2 of list is not"},
        {1, "--redact-list empty", "empty: the list has no pattern"},
        {1, "--redact-list gone", "gone"},
        {2, "--function '' --filter-scope all", "needs"},
        {1, "--redact Secret -r map", "map: line 1"}}) {
    const Result result = sh(fmt::format("profmill merge in -o out/p {}", options));
    EXPECT_EQ(result.status, status) << options;
    EXPECT_THAT(result.err, testing::AllOf(HasSubstr(phrase), Not(HasSubstr("Secret"))));
    EXPECT_FALSE(exists("out/p"));
  }
  fails(2, "profmill merge in --redact-list list -o list", {"overwrite"});
}

TEST_F(Redacting, AChangedListMakesTheOutputsAgain) {
  succeeds(
      "for name in pub Secret; do echo $name >list; profmill batch in --redact-list list --out-dir "
      "out; done");
  EXPECT_EQ(read("out/a"), sampled_without);
}

TEST_F(Redacting, HashesNeedAWholeName) {
  succeeds("profmill merge in --use-md5 -o hashed; mv hashed in/hashed");
  for (const char* pattern : {"Secret", "^Secre.$", R"(^Secret\(\)$)"})
    fails(1, fmt::format("profmill merge in --redact '{}' -o out/p", pattern),
          {"--redact pattern 1 cannot be applied to MD5 hashes"});
  fails(1, "profmill batch in --no-function Secret --filter-scope all --out-dir out",
        {"out/hashed is not written"});
  EXPECT_EQ(output_of("ls out"), "a\n");

  succeeds(
      "profmill merge in --redact '^Secret$' --redact '^_ZTV6Secret$' -o out/p --report r.json");
  EXPECT_EQ(leaks_in("out", {"Secret", "_ZTV6Secret"}), "");
  EXPECT_EQ(read_json("r.json")["functions"], Json({{"before", 3}, {"after", 2}}));
}

TEST_F(Redacting, AHashedInputDoesNotHideTheNamesOfOthersFromAFilter) {
  write("named", "_Z6Secretv:5:0\nf:1:0\n");
  succeeds(
      "echo g:1:0 | profmill merge - --use-md5 -o hashed; profmill merge named hashed "
      "--no-function Secret -o out/p");
  EXPECT_EQ(leaks_in("out", {"_Z6Secretv"}), "");
}

TEST_F(Redacting, ATargetWithoutARecordMayBeTheName) {
  succeeds("profmill merge counted --function main -o calls");
  fails(0, "profmill merge calls --redact Secret -o out/p",
        {"removed 2 targets known only by a hash"});
  succeeds(
      "profmill merge calls --redact '^Secret$' --redact '^_ZTV6Secret$' -o out/q --report r.json");
  EXPECT_EQ(leaks_in("out"), "");
  EXPECT_EQ(read_json("r.json")["calls"]["after"], 4);
}

TEST_F(Redacting, AMisspeltPatternIsPointedOutWhenResumingAndJoining) {
  write("in/b", "other:1:0\n");
  for (const auto& [options, warning] :
       {std::pair("--redact Sercet --redact other --allow-empty", "--redact pattern 1"),
        {"--no-function typo --no-function pub", "--no-function 'typo'"}}) {
    for (const char* target : {"batch in --out-dir o", "merge in -o out/p"}) {
      const std::string job = fmt::format("profmill {} {} -q", target, options);
      const std::string expected = fmt::format("profmill: warning: {} matched nothing\n", warning);
      EXPECT_EQ(succeeds(job).err, expected);
      EXPECT_EQ(succeeds(job).err, expected);
      EXPECT_EQ(
          succeeds(fmt::format("rm -rf o; {0} --shard 0/2; {0} --shard 1/2; {0} --join 2", job))
              .err,
          expected);
    }
  }
}

TEST_F(Redacting, APathThatMatchesIsPointedOut) {
  fails(0, "cp in/a in/Secret; profmill merge in --redact Secret -o out/p",
        {"paths or source labels of 1 input match --redact pattern 1"});
}

TEST_F(CheckCommand, ListsEachHitAndWhereItIs) {
  write("symbols", "_Z6Secretv\n");
  write("v3", gcov_version_3("Secret.c", 1));
  write("noted", "# for Secret only\nf:1:0\n");
  succeeds(
      "profmill merge in --prof-sym-list symbols --compress-all-sections -o p.gz; profmill merge "
      "counted -o indexed");
  const Result result =
      sh("profmill check p.gz indexed v3 noted --absent Secret | sed 's/ (--absent pattern 1)//'");
  EXPECT_EQ(result.status, 3);
  EXPECT_EQ(result.out,
            "p.gz: function, inlinee, call target: Secret\np.gz: symbol list: _Z6Secretv\np.gz: "
            "vtable: _ZTV6Secret\n"
            "indexed: function, call target: Secret\nindexed: vtable: _ZTV6Secret\n"
            "v3: source file: Secret.c\nnoted: comment on line 1: for Secret only\n");
  fails(3, "echo '^vtable for Pub$' >list; profmill check counted --absent-list list",
        {"found 1 name in 1 of 1 file"});
  fails(0, "profmill merge counted --text | profmill check - --absent Hash",
        {"No name matches in 1 file"});
}

TEST_F(CheckCommand, LooksIntoFoldersAndArchives) {
  succeeds(
      "profmill batch in counted --redact Secret --keep 1 --out-dir out; profmill check out "
      "--absent Secret");
  fails(3, "tar czf in.tgz in; profmill check in.tgz --absent Secret", {"found 2 names"});
  EXPECT_THAT(sh("cp out/a out/Secret; profmill check out --absent Secret").out,
              HasSubstr("out/Secret: path"));
}

TEST_F(CheckCommand, PassesNothingThatItCannotRead) {
  succeeds(
      "profmill merge in --use-md5 -o hashed; profmill merge counted --function main -o calls; "
      "head -c 99 hashed >cut");
  for (const char* file : {"hashed", "calls"}) {
    fails(3, fmt::format("profmill check {} --absent Other", file), {"impossible to tell"});
    fails(3, fmt::format("profmill check {} --absent '^Secret$'", file), {"found 1 name"});
    succeeds(fmt::format("profmill check {} --absent '^Other$'", file));
  }
  fails(1, "profmill check in cut --absent Other", {"error: cut: "});
  fails(1, "profmill check out --absent Other", {"error"});
  fails(2, "profmill check in", {"--absent"});
}

}  // namespace
}  // namespace profmill::test
