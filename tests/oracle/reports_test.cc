#include "support/fixtures/reports.h"

namespace profmill::test {
namespace {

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

}  // namespace
}  // namespace profmill::test
