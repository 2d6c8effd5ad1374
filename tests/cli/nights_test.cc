// What a job needs to be left alone: a way past the baseline, variables, dated reports and the
// trend.

#include <map>

#include "support/fixtures/month.h"

namespace profmill::test {
namespace {

TEST_F(Month, NamesEachEventOnItsNightAndRecoversByItself) {
  std::string statuses;
  std::map<int, std::string> logs;
  for (int night = 1; night <= 30; ++night) {
    const Result result = run_night(night);
    statuses += std::to_string(result.status);
    logs[night] = result.err;
  }
  EXPECT_EQ(statuses, "000000000000000000033000000000");
  EXPECT_THAT(logs[cut_night], HasSubstr("skipped drops/net/2025-03-06.txt.gz: "));
  EXPECT_THAT(logs[foreign_night], HasSubstr("drops/net/2025-03-11.txt.gz: it does not belong"));
  EXPECT_THAT(logs[thin_night],
              HasSubstr("thin input, the last being drops/gui/2025-03-15.txt.gz"));
  EXPECT_THAT(logs[change_night + 1], HasSubstr("is now 2 days old"));
  EXPECT_THAT(logs[change_night + 2], HasSubstr("the baseline has expired"));
  EXPECT_THAT(output_of("profmill merge out/profiles/gui.afdo --keep 1 --text"), HasSubstr("f199"));

  succeeds(at_night(31) +
           "for form in json html md csv; do profmill trend out/reports -o trend.$form; done");
  std::string findings;
  const Json trend = read_json("trend.json");
  for (const Json& run : trend["runs"]) {
    for (const Json& finding : run["findings"])
      findings += fmt::format("{} {}\n", run["started"].get<std::string>().substr(8, 2),
                              finding["kind"].get<std::string>());
  }
  EXPECT_EQ(
      findings,
      "06 bad-input\n11 bad-input\n15 thin-input\n20 refused\n21 refused\n22 past-baseline\n");
  EXPECT_EQ(trend["outputs"][0]["days_stale"], 1);
  for (const char* form : {"trend.html", "trend.md", "trend.csv"}) {
    for (const char* input : {"net/2025-03-06", "net/2025-03-11", "gui/2025-03-15"})
      EXPECT_THAT(read(form), HasSubstr(input)) << form;
  }
}

class Nights : public ProgramTest {
 protected:
  Nights() {
    write("old", "f:9:0\n 1: 9\n");
    write("new", "g:9:0\n 1: 9\n");
  }
};

TEST_F(Nights, ARefusalSaysHowToGoOn) {
  const std::string gated = " -o out --baseline out --min-overlap 90%";
  EXPECT_THAT(succeeds("profmill merge old" + gated).err, HasSubstr("no baseline"));
  fails(3, "touch -d '4 days ago' out; profmill merge new" + gated,
        {"is now 4 days old", "--accept", "--baseline-expires"});
  fails(3, "profmill merge new --baseline-expires 5" + gated, {"wait 1 day"});
  EXPECT_THAT(succeeds("profmill merge new --baseline-expires 4" + gated).err,
              HasSubstr("has expired"));
  write("job.toml", "inputs = ['old']\noutput = 'out'\nbaseline = 'out'\nmin-overlap = '90%'\n");
  fails(3, "profmill run job.toml", {"0 days old"});
  EXPECT_THAT(succeeds("profmill run job.toml --accept; profmill run job.toml").err,
              HasSubstr("--accept is given"));
  fails(3, "profmill merge new --accept --min-functions 2" + gated, {"--min-functions"});
  fails(1, "profmill merge new -o out --baseline typo --min-overlap 90%", {"typo"});
}

TEST_F(Nights, JobFilesTakeVariables) {
  write("job.toml", "inputs = ['${WHICH}']\nkeep = '${N}'\noutput = '${today}-$${N}-${-$N'\n");
  succeeds(
      "SOURCE_DATE_EPOCH=86400 WHICH=old N=x profmill run job.toml --set N=1; cmp "
      "'1970-01-02-${N}-${-$N' <(profmill merge old)");
  succeeds("N=1 profmill run job.toml --set WHICH=old --set today=then; ls then-*");
  fails(2, "profmill run job.toml --set N=1", {"job.toml: line 1", "${WHICH} has no value"});
  fails(2, "profmill run job.toml --set N", {"NAME=VALUE"});
}

TEST_F(Nights, AReportSaysHowItWasMadeWithoutThePatterns) {
  const Json run = Json::parse(
      output_of("SOURCE_DATE_EPOCH=86400 profmill merge old --function 'f|g h' --report -"))["run"];
  EXPECT_EQ(run, Json({{"started", "1970-01-02T00:00:00Z"},
                       {"seconds", 0},
                       {"version", PROFMILL_VERSION},
                       {"command", "profmill merge old --function 'f|g h' --report -"}}));
  fails(2, "profmill merge old -o - --report -", {"standard output"});
  write("job.toml",
        "inputs = ['old']\n[[job]]\nredact = '${NAME}'\nreport = 'a.json'\n[[job]]\nreport = "
        "'b.json'\n");
  succeeds(
      "profmill run job.toml --set NAME=Secret; for form in json csv md html; do profmill merge "
      "old --redact Secret "
      "-redact=Secret2 --no-function=Secret3 --explain Secret4 --report r.$form || true; done; "
      "profmill merge missing --redact Secret --report failed.json || true");
  for (const char* name :
       {"a.json", "b.json", "failed.json", "r.json", "r.csv", "r.md", "r.html"}) {
    EXPECT_THAT(read(name), HasSubstr("hidden")) << name;
    EXPECT_THAT(read(name), Not(HasSubstr("Secret"))) << name;
  }
}

TEST_F(Nights, TheTrendTakesReportsOfTheFirstRelease) {
  for (int day = 1; day <= 6; ++day) {
    write(fmt::format("r/2025-01-0{}.json", day),
          fmt::format(
              R"({{"schema": 1, "status": "{}", "error": "why", "output": "p-2025010{}.afdo",
            "inputs": [{{"path": "x", "source": "s", "status": "invalid", "error": "bad"}}],
            "functions": {{"before": 9, "after": 9}}, "samples": {{"before": 100, "after": {}}},
            "sources": [{{"name": "s", "functions": {{"before": 9, "after": 9}}, "samples": {{"before": 0, "after": 0}}}}]}})",
              day == 6 ? "failed" : "done", day, day == 5 ? 80 : 100));
  }
  write("r/cut.json", "{\"schema\": 1");
  const Result result = succeeds(
      "ln -s 2025-01-06.json r/latest.json; export SOURCE_DATE_EPOCH=$(date -d 2025-01-09Z +%s); "
      "profmill trend r -o r/trend.json; profmill trend r -o r/trend.json");
  EXPECT_THAT(result.err, HasSubstr("r/cut.json"));
  const Json trend = read_json("r/trend.json");
  ASSERT_EQ(trend["outputs"].size(), 1);
  EXPECT_EQ(trend["unread"].size(), 1);
  const Json& output = trend["outputs"][0];
  EXPECT_EQ(output["days_stale"], 4);
  EXPECT_EQ(output["runs"].size(), 6);
  EXPECT_EQ(output["runs"][4]["retained"], 0.8);
  EXPECT_EQ(output["runs"][4]["sources"]["s"]["retained"], 0);
  EXPECT_TRUE(output["runs"][5]["retained"].is_null());
  EXPECT_EQ(trend["runs"][4]["findings"][0]["kind"], "retention");
  fails(1, "profmill trend r/cut.json", {"r/cut.json", "cut short"});
  fails(2, "profmill trend r -o r/2025-01-01.json", {"would overwrite a report"});
}

TEST_F(Nights, ABatchNamesItsWorstOutputs) {
  write("in/even", "a:5:0\nb:5:0\n");
  write("in/steep", "a:9:0\nb:1:0\n");
  write("in/whole", "a:9:0\n");
  EXPECT_THAT(succeeds("profmill batch in --keep 1 --out-dir o").err,
              testing::EndsWith("worst outputs  functions kept  samples kept\n"
                                "o/even                 1 of 2        50.00%\n"
                                "o/steep                1 of 2        90.00%\n"));
}

TEST_F(Nights, EachSourceAndOutputGetsItsShareOfTheDroppedFunctions) {
  std::string large;
  for (int i = 0; i < 1500; ++i) large += fmt::format("large{}:{}:0\n", i, 1000 + i);
  for (int copy = 0; copy < 6; ++copy) write(fmt::format("in/large{}", copy), large);
  write("in/small", "small1:2:0\nsmall2:1:0\n");
  for (const char* job :
       {"merge in --source-by '(large|small)'", "batch in --group-by 'in/(.*)' --out-dir o"}) {
    const Json report = Json::parse(output_of(fmt::format("profmill {} --keep 1 --report -", job)));
    EXPECT_EQ(report["dropped"].size(), 1000);
    EXPECT_EQ(report["dropped"].back()["name"], "small2");
  }
}

TEST_F(Nights, TheSmallestBudgetsAreExact) {
  std::string text;
  for (int i = 1; i < 400; ++i) text += fmt::format("f{}:{}:0\n", i, 100'000 / i);
  write("a", text);
  const std::string job = "profmill merge --source a=a --source b=new --fair --report - --keep ";
  const Json budgets = Json::parse(output_of(job + "1"))["smallest_budgets"];
  ASSERT_EQ(budgets.size(), 3);
  for (const Json& budget : budgets) {
    const auto worst_with = [&](int keep) {
      return 100 * Json::parse(output_of(job + std::to_string(keep)))["fairness"]["worst_retained"]
                       .get<double>();
    };
    EXPECT_GE(worst_with(budget["for_every_source"].get<int>()), budget["percent"]);
    EXPECT_LT(worst_with(budget["for_every_source"].get<int>() - 1), budget["percent"]);
  }
}

}  // namespace
}  // namespace profmill::test
