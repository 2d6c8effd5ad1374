// The two HTML pages in Chromium, at the width of a phone and of a laptop.

#include <sstream>

#include "support/fixtures/month.h"
#include "text/table.h"
#include "util/strings.h"

namespace profmill::test {
namespace {

/// The text of each cell that is shown in a table.
std::string rows_of(std::string_view id) {
  return fmt::format(
      "eval:[...document.querySelectorAll('#{} tbody tr')].map((row) => [...row.cells].map((cell) "
      "=> cell.textContent))",
      id);
}

std::string focus(std::string_view selector) {
  return fmt::format("eval:document.querySelector('{}').focus()", selector);
}

class Pages : public Month, public testing::WithParamInterface<int> {
 protected:
  /// Returns the value of each `eval` step that has one. See support/browser.py.
  std::vector<Json> drive(const std::string& page, const std::vector<std::string>& steps) const {
    std::string arguments;
    for (const std::string& step : steps) arguments += step + '\0';
    write("steps", arguments);
    std::istringstream lines(output_of(fmt::format(
        "xargs -0 <steps python3 $SOURCE/tests/support/browser.py {} {}", page, GetParam())));
    std::vector<Json> values;
    for (std::string line; std::getline(lines, line);) {
      if (line != "null") values.push_back(Json::parse(line));
    }
    return values;
  }

  /// Nothing is wider than the window, no text is tiny, and the verdict is on the first screen.
  void expect_readable(const std::string& page) const {
    const std::vector<Json> seen = drive(page, {R"(eval:[
        document.documentElement.scrollWidth,
        Math.min(...[...document.body.querySelectorAll('*')].map((any) => parseFloat(getComputedStyle(any).fontSize))),
        document.querySelector('.verdict').getBoundingClientRect().bottom < innerHeight,
        document.querySelectorAll('svg text').length])"});
    EXPECT_EQ(seen, std::vector<Json>{Json({GetParam(), 12, true, 0})});
  }
};

TEST_P(Pages, OneNightSaysWhatHappenedAndWorksByKeyboard) {
  REQUIRE("chromium");
  for (int night = 14; night <= change_night; ++night) run_night(night);
  const Json report = read_json("out/reports/2025-03-20.json");
  expect_readable("out/last-night.html");
  const std::vector<Json> seen =
      drive("out/last-night.html", {"eval:document.querySelector('.verdict').textContent",
                                    rows_of("outputs"),
                                    rows_of("budgets"),
                                    rows_of("dropped"),
                                    "eval:document.querySelectorAll('path.budget').length",
                                    focus("#dropped input"),
                                    "type:NET::F19 keep-samples ",
                                    rows_of("dropped"),
                                    "back",
                                    rows_of("dropped"),
                                    focus("#dropped input"),
                                    "press:Tab",
                                    "press:Enter",
                                    "press:Enter",
                                    rows_of("dropped"),
                                    focus("#dropped input"),
                                    "type: nothing",
                                    "eval:document.querySelector('#dropped footer').textContent",
                                    focus("#curve th:last-child button"),
                                    "press:Tab",
                                    "press:Enter",
                                    rows_of("curve")});
  ASSERT_EQ(seen.size(), 10);
  for (const char* words :
       {"The job made 1 of 2 outputs", "out/profiles/gui.afdo was refused", "2025-03-20 02:00 UTC",
        "profmill run nightly.toml", "2025-03-15.txt.gz is thin"})
    EXPECT_THAT(seen[0].get<std::string>(), HasSubstr(words));
  for (size_t i = 0; i < 2; ++i) {
    EXPECT_EQ(seen[1][i][0], report["outputs"][i]["output"]);
    EXPECT_EQ(seen[1][i][3], percent(report["outputs"][i]["retained"]));
  }
  EXPECT_EQ(seen[2][2],
            Json::array({"99%", report["smallest_budgets"][2]["for_all_samples"].dump()}));
  EXPECT_EQ(seen[3][0][0], report["dropped"][0]["demangled"]);
  EXPECT_EQ(seen[3][0][2], with_commas(report["dropped"][0]["samples"].get<uint64_t>()));
  EXPECT_THAT(seen[3][0][3].get<std::string>(), testing::MatchesRegex("0\\.0*[1-9][0-9]{2}%"));
  EXPECT_EQ(seen[4], 0);
  EXPECT_EQ(seen[5].size(), 10);
  EXPECT_EQ(seen[6], seen[5]);
  EXPECT_EQ(seen[7][0][0], "net::f199()");
  EXPECT_THAT(seen[8].get<std::string>(), HasSubstr("--explain"));
  EXPECT_EQ(seen[9].size(), report["curve"].size());
}

TEST_P(Pages, TheTrendChartsWhatTheReportsSay) {
  REQUIRE("chromium");
  for (int night = 8; night <= change_night + 1; ++night) run_night(night);
  succeeds(at_night(change_night + 1) + "profmill trend out/reports -o trend.html");
  expect_readable("trend.html");
  const std::vector<Json> seen = drive(
      "trend.html",
      {"eval:document.querySelector('.verdict').textContent", rows_of("findings"),
       R"(eval:['svg', '.stopped', '.odd'].map((part) => document.querySelectorAll(`article:first-of-type ${part}`).length))",
       "eval:document.querySelector('article .dots.s0').getAttribute('d').split('M').length - 1",
       focus("#figures input"), "type:gui.afdo", "press:Tab", "press:Enter", "press:Enter",
       rows_of("figures")});
  ASSERT_EQ(seen.size(), 5);
  EXPECT_THAT(seen[0].get<std::string>(),
              HasSubstr("gui.afdo has missed 2 runs, and was last written: 2 days ago"));
  ASSERT_EQ(seen[1].size(), 4);
  EXPECT_THAT(seen[1][3][2].get<std::string>(), HasSubstr("2025-03-11.txt.gz is bad"));
  EXPECT_EQ(seen[2], Json({4, 4 * 2, 4 * 1}));
  EXPECT_EQ(seen[3], 14);
  ASSERT_EQ(seen[4].size(), 14);
  for (int night = 8; const Json& row : seen[4]) {
    const Json output =
        read_json(fmt::format("out/reports/{}.json", date_of(night++)))["outputs"][0];
    EXPECT_EQ(row[3], output["status"]);
    EXPECT_EQ(row[4], percent(output["retained"]));
    EXPECT_EQ(row[5], output["functions"]["after"].dump());
    EXPECT_EQ(row[7], output.contains("baseline_similarity")
                          ? percent(output["baseline_similarity"])
                          : "-");
  }
}

INSTANTIATE_TEST_SUITE_P(Widths, Pages, testing::Values(390, 1280),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace profmill::test
