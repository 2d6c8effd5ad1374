#include "support/fixtures/hotspots.h"

namespace profmill::test {
namespace {

TEST_F(Hotspots, SharedRecordingsGiveTheirRows) {
  REQUIRE("$SHARED", "python3");
  write("check.py", R"(import csv, glob, subprocess
rows = lambda lines: list(csv.reader(lines))[1:]
spelling = {gnu: theirs for _, theirs, gnu in rows(open("demangle-differences.csv"))}
for name in glob.glob("*.data"):
    text = subprocess.check_output(["profmill", "hotspots", name, "--by", "instruction", "--format", "csv"], text=True)
    ours = [[dso, spelling.get(method, method), *rest] for dso, method, *rest in rows(text.splitlines())]
    expected = rows(open(name[:-4] + "expected.csv")) + rows(open(name[:-4] + "rest.csv"))
    assert sorted(ours) == sorted(expected), (name, [row for row in ours if row not in expected][:3], [row for row in expected if row not in ours][:3])
    print(name)
)");
  EXPECT_EQ(output_of(R"(cd "$SHARED"/data/simpleperf; python3 "$OLDPWD"/check.py | wc -l)"),
            "13\n");
}

TEST_F(Hotspots, RealPerfRecordingsAgreeWithPerfScript) {
  REQUIRE("perf", "gcc-12");
  write("p.c",
        "#include <sys/wait.h>\n#include <unistd.h>\nvolatile long v;\n"
        "void light(void) { for (long i = 0; i < 20000000; ++i) v += i; }\n"
        "static void heavy(void) { for (long i = 0; i < 60000000; ++i) v += i; }\n"
        "int main(void) { if (fork()) { light(); wait(0); } else heavy(); }\n");
  succeeds("gcc-12 -O0 p.c -o p -Wl,--build-id");
  for (const char* mode :
       {"-e cpu-clock:u -o r ./p", "-e cpu-clock:u -c 200000 -z -o r ./p",
        "-e cpu-clock:u -g -o - ./p >r", "-e cpu-clock:u,task-clock:u --buildid-mmap -o r ./p",
        "-e '{cpu-clock,task-clock}:uS' -o r taskset -c 0 ./p"}) {
    const std::string expected = output_of(fmt::format(
        "perf record -q -N {}; perf script -i r -G -F period,event,ip,sym |"
        " awk '$4 == \"light\" || $4 == \"heavy\" {{ sub(/:$/, \"\", $2); sum[$4 \",\" $2] += $1 }}"
        " END {{ for (key in sum) printf \"%s,%.0f\\n\", key, sum[key] }}' | sort",
        mode));
    EXPECT_THAT(expected, HasSubstr("light,cpu-clock")) << mode;
    EXPECT_EQ(
        output_of(
            "profmill hotspots r --format csv | cut -d, -f2- | grep -e ^light -e ^heavy | sort"),
        expected)
        << mode;
  }
  succeeds(
      "perf record -q -N -e cpu-clock:u -o r ./p; mkdir saved; mv p saved; gcc-12 -O1 p.c -o p "
      "-Wl,--build-id");
  const Result rebuilt = succeeds("profmill hotspots r");
  EXPECT_THAT(rebuilt.err, HasSubstr("another build id"));
  EXPECT_THAT(rebuilt.out, Not(HasSubstr("heavy")));
  EXPECT_THAT(output_of("profmill hotspots r --symfs saved"), HasSubstr("heavy"));
}

TEST_F(AnnotateCfg, SharedGraphsMatchByteForByte) {
  REQUIRE("$SHARED");
  succeeds(R"(cd "$SHARED"/data/simpleperf
    for name in made_renamed_odex made_two_events; do
      profmill annotate-cfg --cfg $name.cfg --perf-data $name.data -o - | cmp - $name.annotated.cfg
    done
    profmill annotate-cfg --cfg made_two_events.cfg --perf-data made_two_events.data made_renamed_odex.data \
      -e cache-misses --primary-event cache-misses -o - | cmp - made_two_events.cache-misses.annotated.cfg)");
}

}  // namespace
}  // namespace profmill::test
