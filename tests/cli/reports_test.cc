#include "support/fixtures/reports.h"

namespace profmill::test {
namespace {

TEST_F(Reports, FiguresMatchTheProfiles) {
  const auto kept = totals_of(output_of(
      "profmill merge in --source-by 's[0-9]' --keep 20 --fair --text -o - --report r.json"));
  const Json report = read_json("r.json");
  ASSERT_EQ(kept.size(), 20);
  for (const Json& source : report["sources"]) {
    const auto given =
        totals_of(output_of(fmt::format("cat in/{}/*", source["name"].get<std::string>())));
    uint64_t before = 0;
    uint64_t after = 0;
    for (const auto& [name, total] : given) {
      before += total;
      after += kept.contains(name) ? total : 0;
    }
    EXPECT_EQ(source["samples"], Json({{"before", before}, {"after", after}}));
    EXPECT_EQ(source["functions"]["before"], given.size());
  }
  const auto all = totals_of(output_of("cat in/*/*"));
  EXPECT_EQ(report["dropped"].size(), all.size() - kept.size());
  for (const Json& dropped : report["dropped"]) {
    EXPECT_FALSE(kept.contains(dropped["name"]));
    EXPECT_EQ(dropped["samples"], all.at(dropped["name"]));
  }
  EXPECT_EQ(report["curve"].back()["samples"], report["samples"]["before"]);
  EXPECT_EQ(report["call_targets"]["before"],
            std::stoi(output_of(
                "profmill merge in --text | grep -E '^ +[0-9.]+: [0-9]' | grep -o _Z | wc -l")));
}

TEST_F(Reports, TheLedgerAddsUpThroughEveryPass) {
  for (const char* passes : {"--no-function func1v --filter-scope all --max-call-targets 1 --keep "
                             "30 --keep-samples 90% --fair",
                             "--convert-sample-profile-layout flat --redact-icf=2 "
                             "--remove-indirect-calls --output-size-limit 9K --share s0=70"}) {
    succeeds(fmt::format("profmill merge in --source-by 's[0-9]' {} --report r.json", passes));
    expect_adds_up(read_json("r.json"));
    succeeds(fmt::format(
        "profmill batch in --source-by 's[0-9]' --group-by '(in)' {} --out-dir out --report r.json",
        passes));
    expect_adds_up(read_json("r.json"));
  }
  succeeds("profmill batch in --source-by 's[0-9]' --keep 5 --out-dir each --report r.json");
  expect_adds_up(read_json("r.json"));
}

TEST_F(Reports, NoFormLacksAFigure) {
  write("a", "f.llvm.1:9:0\n 1: 9\n !CFGChecksum: 1\ng:4:0\n !CFGChecksum: 1\n");
  write("b", "f.llvm.2:9:0\n 1: 9\n !CFGChecksum: 1\ng:7:0\n !CFGChecksum: 2\n");
  const std::string terminal = succeeds(
                                   "profmill merge --source a=a --source b=b --match-renamed "
                                   "--keep 1 --baseline b --min-overlap 1% "
                                   "--report r.json --report r.csv --report r.md --report r.html")
                                   .err;
  const Json report = read_json("r.json");
  for (const std::string path : {"renamed.names", "baseline_similarity", "conflicts.samples",
                                 "budget", "fairness.jain_index"}) {
    const double number = report.at(Json::json_pointer("/" + replaced(path, ".", "/")));
    EXPECT_THAT(read("r.csv"), HasSubstr(fmt::format("figure,,{},,,,,,,,,,,,,{}\n", path, number)));
  }
  for (const char* label : {"Names respelt", "Similarity", "Conflicts", "Budget", "s index"}) {
    EXPECT_THAT(read("r.md"), HasSubstr(label));
    EXPECT_THAT(read("r.html"), HasSubstr(label));
  }
  for (const char* phrase :
       {"Moved 1 name", "similarity to the baseline", "dropped 7 samples", "s index"})
    EXPECT_THAT(terminal, HasSubstr(phrase));
}

TEST_F(Reports, ExplainSaysWhyAFunctionIsGone) {
  write("a", "_ZN2ns3hotEv:9:0\n_ZN2ns4coldEv:2:0\nbanned:5:0\n");
  write("b", "_ZN2ns4coldEv:1:0\n");
  const Result result = succeeds(
      "profmill merge -q --source x=a --source y=b --no-function banned --keep 1 --explain ns:: "
      "--explain ban");
  EXPECT_EQ(result.out, "");
  EXPECT_EQ(result.err,
            "_ZN2ns3hotEv: kept\n  rank 1 of 3, with 9 samples: x 9\n"
            "banned: removed by filter\n  rank 2 of 3, with 5 samples: x 5\n"
            "_ZN2ns4coldEv: removed by keep\n  rank 3 of 3, with 3 samples: x 2, y 1\n");
  EXPECT_THAT(succeeds("profmill merge a --explain absent").err,
              HasSubstr("no input has such a function"));
}

TEST_F(Reports, NamesStayTextInEveryForm) {
  write("p", "hot:9:0\n=SUM(A1,\"x\"):3:0\n</td><script>alert(1)</script>|*b*_[l](u)\xFF:2:0\n");
  succeeds(
      "profmill merge --source '@s|<i>=p' --keep 1 --report r.csv --report r.md --report r.html "
      "--report r.json");
  EXPECT_THAT(read("r.csv"), HasSubstr(R"x(dropped,,"'=SUM(A1,""x"")",,keep,)x"));
  EXPECT_THAT(read("r.csv"), HasSubstr(",'@s|<i>,"));
  EXPECT_THAT(read("r.md"), HasSubstr(R"(&lt;/script&gt;\|\*b\*\_\[l\](u)\\xff)"));
  for (const char* markup : {"<script>alert", "<i>"})
    EXPECT_THAT(read("r.html") + read("r.md"), Not(HasSubstr(markup)));
  EXPECT_THAT(read_json("r.json")["dropped"][1]["name"].get<std::string>(),
              ::testing::EndsWith("(u)\\xff"));
}

TEST_F(Reports, EveryFormListsABatchsOutputsAndFailures) {
  write("in/broken", "oops\n");
  fails(1, "profmill batch in --keep 5 --out-dir out --report r.csv --report r.md --report r.html",
        {"in/broken"});
  for (const char* report : {"r.csv", "r.md", "r.html"}) {
    for (const char* fact : {"out/s2/5", "in/broken", "line 1", "func"})
      EXPECT_THAT(read(report), HasSubstr(fact)) << report;
  }
  EXPECT_THAT(read("r.html"), Not(::testing::ContainsRegex("src=|href=|url\\(")));
}

TEST_F(Diff, RanksWhatChanged) {
  write("old", "up:10:0\n 1: 10\ndown:80:0\n 1: 80\nf.llvm.1:10:0\n 1: 10\n");
  write("new", "up:120:0\n 1: 120\ndown:40:0\n 1: 40\nf.llvm.2:30:0\n 1: 30\nborn:10:0\n 1: 10\n");
  const Json json = Json::parse(output_of("profmill diff old new --format json"));
  EXPECT_EQ(json["new"][0]["name"], "f.llvm.2");
  EXPECT_EQ(json["gone"][0]["name"], "f.llvm.1");
  EXPECT_EQ(json["hotter"][0]["new_share"], 0.6);
  EXPECT_EQ(json["colder"][0]["name"], "down");
  const std::string matched = output_of("profmill diff old new --match-renamed");
  EXPECT_THAT(matched, HasSubstr("10.000%    15.000%  f.llvm.2"));
  EXPECT_THAT(matched, Not(HasSubstr("Gone")));
  EXPECT_THAT(output_of("profmill merge old --use-md5 | profmill diff - old"),
              HasSubstr("similarity: 100.000%"));
  fails(1, "echo '[f]:1:1' | profmill diff - old", {"contexts"});
}

}  // namespace
}  // namespace profmill::test
