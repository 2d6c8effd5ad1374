#include <map>
#include <sstream>

#include <nlohmann/json.hpp>

#include "support/program_test.h"
#include "support/random_profile.h"

namespace profmill::test {
namespace {

class Reports : public ProgramTest {
 protected:
  Reports() {
    for (uint64_t seed = 0; seed < 6; ++seed)
      write(fmt::format("in/s{}/{}", seed % 3, seed), random_profile(seed, {.functions = 60}));
  }

  /// Top-level totals by name, read from text without profmill's help.
  static std::map<std::string, uint64_t> totals_of(const std::string& text) {
    std::map<std::string, uint64_t> totals;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with(' '))
        totals[line.substr(0, line.find(':'))] += std::stoull(line.substr(line.find(':') + 1));
    }
    return totals;
  }

  static void expect_adds_up(const Json& report) {
    for (const char* figure : {"functions", "samples", "call_targets", "calls"}) {
      Json running = report[figure]["before"];
      for (const Json& step : report["steps"]) {
        EXPECT_EQ(step[figure]["before"], running) << figure;
        running = step[figure]["after"];
      }
      EXPECT_EQ(running, report[figure]["after"]) << figure;
    }
    Json parts = report["steps"];
    parts.push_back(report);
    for (const Json& part : parts) {
      for (const char* pointer :
           {"/samples/before", "/samples/after", "/calls/before", "/calls/after"}) {
        uint64_t sum = 0;
        for (const Json& source : part["sources"])
          sum += source[Json::json_pointer(pointer)].get<uint64_t>();
        EXPECT_EQ(sum, part[Json::json_pointer(pointer)]) << pointer;
      }
    }
  }

  /// Runs `script` in the report, and returns what it gives to `answer`.
  std::string in_browser(const std::string& script) const {
    write("driven.html", replaced(read("r.html"), "</body>",
                                  "<script>const answer = (text) => (document.title = text);" +
                                      script + "</script></body>"));
    return output_of(
        "chromium --headless --disable-gpu --disable-quic --no-first-run "
        "--disable-background-networking"
        " --disable-component-update --disable-sync --user-data-dir=$PWD/browser $( ((EUID)) || "
        "echo --no-sandbox)"
        " --dump-dom file://$PWD/driven.html | sed -n 's/^<title>\\([^<]*\\)<.*/\\1/p'");
  }
};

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

TEST_F(Reports, TheHtmlTableSortsAndSearchesInABrowser) {
  REQUIRE("chromium");
  std::string text = "top:9999:0\n";
  for (int i = 10; i < 60; ++i) text += fmt::format("_ZN3app3f{}Ev:{}:0\n", i, i * i);
  write("p", text);
  succeeds("profmill merge p --keep 1 --report r.html");
  EXPECT_EQ(in_browser(R"(
    const table = document.querySelector("#dropped");
    const shown = () => [...table.querySelectorAll("tbody tr")].filter((row) => row.offsetParent).map((row) => row.cells[0].textContent);
    const seen = [document.querySelectorAll("svg").length, shown()[0], shown().length];
    const samples = [...table.querySelectorAll("th")].find((heading) => heading.textContent === "Samples");
    samples.click();
    samples.click();
    seen.push(shown()[0]);
    const search = table.querySelector("input");
    search.value = "APP::f3";
    search.dispatchEvent(new Event("input"));
    answer([...seen, shown()[0], shown().length].join(" "));)"),
            "3 app::f59() 15 app::f10() app::f30() 10\n");
}

using Diff = ProgramTest;

TEST_F(Diff, MeasuresAreLlvms) {
  REQUIRE("$LLVM");
  for (uint64_t seed = 0; seed < 12; ++seed) {
    const ProfileShape shape{.functions = 5 + 10 * seed, .contexts = seed % 3 == 0};
    write("a", random_profile(seed, shape));
    write("more", random_profile(seed + 99, shape));
    succeeds("profmill merge --weighted-input=3,a more -o b");
    for (const char* pair : {"a b", "b a", "a a", "a more"}) {
      const std::string lines =
          fmt::format("overlap --sample {} | grep -o 'Whole program.*'", pair);
      EXPECT_EQ(output_of("profmill " + lines), output_of("$LLVM " + lines)) << seed << pair;
    }
  }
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
