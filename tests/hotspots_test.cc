#include <nlohmann/json.hpp>

#include "io/zstd_codec.h"
#include "support/program_test.h"
#include "support/recording.h"

namespace profmill::test {
namespace {

using Tool = RecordingBuilder::Tool;

RecordingBuilder app_recording(Tool tool = Tool::simpleperf,
                               const std::string& architecture = "aarch64") {
  RecordingBuilder recording(tool, architecture);
  recording.symbols("/app/base.odex",
                    {{0x1000, 0x100, "void A.run(int, long)"}, {0x1100, 0x10, "_Z4leafi"}});
  recording.map(7, 0x40000, 0x1000, 0, "/app/base.odex");
  recording.map(7, 0x50000, 0x1000, 0, "/lib/libc.so");
  recording.sample(7, 0x40004, 60);
  recording.sample(7, 0x40008, 30);
  recording.sample(7, 0x40008, 5, 1);
  recording.sample(7, 0x40104, 10);
  recording.sample(7, 0x50020, 100);
  return recording;
}

const std::string app_rows =
    "dso,method,offset,event,count\n"
    "/app/base.odex,leaf(int),4,cpu-cycles,10\n"
    "/app/base.odex,\"void A.run(int, long)\",4,cpu-cycles,60\n"
    "/app/base.odex,\"void A.run(int, long)\",8,cache-misses,5\n"
    "/app/base.odex,\"void A.run(int, long)\",8,cpu-cycles,30\n"
    "/lib/libc.so,unknown,32,cpu-cycles,100\n";

class Hotspots : public ProgramTest {
 protected:
  Hotspots() { write("app.data", app_recording().file()); }

  std::string rows_of(const RecordingBuilder& recording) const {
    write("p.data", recording.file());
    return output_of("profmill hotspots p.data --by instruction --format csv");
  }
};

TEST_F(Hotspots, BothSymbolLayoutsReadAlike) {
  EXPECT_EQ(rows_of(app_recording()), app_rows);
  EXPECT_EQ(rows_of(app_recording(Tool::simpleperf_protobuf)), app_rows);
}

TEST_F(Hotspots, CompressedAndSplitRecordsAreJoined) {
  RecordingBuilder recording = app_recording();
  const std::string packed = io::zstd_compress(std::exchange(recording.data, ""));
  for (size_t at = 0; at < packed.size(); at += 50) recording.record(81, packed.substr(at, 50));
  EXPECT_EQ(rows_of(recording), app_rows);

  RecordingBuilder one;
  one.sample(7, 0x40004, 1);
  recording.record(32772, one.data.substr(0, 13));
  recording.record(32772, one.data.substr(13));
  recording.record(32773, "");
  EXPECT_EQ(rows_of(recording), replaced(app_rows, ",60", ",61"));
}

TEST_F(Hotspots, MapsFollowOverlapsAndForks) {
  RecordingBuilder recording;
  recording.symbols("/a", {{0x1000, 0x3000, "f"}});
  recording.map(1, 0x10000, 0x3000, 0, "/a");
  recording.fork(2, 1);
  recording.map(1, 0x11000, 0x1000, 0, "/x_jit_app_cache:1-2");
  recording.sample(1, 0x11008, 1);
  recording.sample(1, 0x12008, 2);
  recording.sample(2, 0x11008, 4);
  recording.sample(3, 0x11008, 8);
  EXPECT_EQ(rows_of(recording),
            "dso,method,offset,event,count\n/a,f,4104,cpu-cycles,4\n/a,f,8200,cpu-cycles,2\n"
            "[JIT app cache],unknown,8,cpu-cycles,1\nunknown,unknown,69640,cpu-cycles,8\n");
}

TEST_F(Hotspots, LinuxRecordsArePutInTimeOrder) {
  RecordingBuilder recording(Tool::linux_perf);
  recording.time = 20;
  recording.sample(1, 0x10008, 3);
  recording.record(68, "");
  recording.time = 10;
  recording.map(1, 0x10000, 0x1000, 0, "/gone/early");
  recording.time = 30;
  recording.map(1, 0x10000, 0x1000, 0, "/gone/late");
  recording.record(68, "");
  EXPECT_EQ(rows_of(recording), "dso,method,offset,event,count\n/gone/early,unknown,8,cycles,3\n");
  EXPECT_THAT(succeeds("profmill hotspots p.data").err, HasSubstr("/gone/early: No such file"));
}

TEST_F(Hotspots, TablesShowSharesAndOpenMethods) {
  EXPECT_EQ(
      output_of("profmill hotspots app.data --dso '*.odex' -e cpu-cycles --topn 1"),
      "cpu-cycles\n   share  count  method\n  90.00%     90  void A.run(int, long)  (base.odex)\n"
      "  10.00%     10  (1 more)\n 100.00%    100  total\n");
  EXPECT_THAT(output_of("profmill hotspots app.data --method 'A.run'"),
              HasSubstr("15.00%     30  void A.run(int, long) +0x8"));
  EXPECT_EQ(output_of("profmill hotspots app.data --by event --format csv"),
            "event,count\ncpu-cycles,200\ncache-misses,5\n");
  EXPECT_EQ(Json::parse(output_of("profmill hotspots app.data --format json"))["rows"][1],
            Json({{"dso", "/app/base.odex"},
                  {"method", "void A.run(int, long)"},
                  {"event", "cpu-cycles"},
                  {"count", 90}}));
}

TEST_F(Hotspots, FoldersArchivesAndFailureModes) {
  succeeds(
      "mkdir d; cp app.data d/1; zstd -q app.data -o d/2; head -c 400 app.data >d/3; tar -czf "
      "all.tgz d");
  fails(1, "profmill hotspots all.tgz", {"all.tgz/d/3: offset"});
  EXPECT_EQ(
      output_of(
          "profmill hotspots d all.tgz - --failure-mode warn --by event --format csv <app.data"),
      "event,count\ncpu-cycles,1000\ncache-misses,25\n");
}

TEST_F(Hotspots, EveryCutIsRefused) {
  const std::string whole = read("app.data");
  for (size_t size = 0; size < whole.size(); size += 3) {
    write("cut", whole.substr(0, size));
    fails(1, "profmill hotspots cut", {"cut: "});
  }
}

TEST_F(Hotspots, MistakesSayWhatWouldWork) {
  write("pc.data", app_recording(Tool::simpleperf, "x86_64").file());
  fails(1, "profmill hotspots app.data pc.data",
        {"app.data is from aarch64, but pc.data is from x86_64"});
  fails(1, "profmill hotspots app.data --dso '*.oat'", {"'*.oat'", "/app/base.odex, /lib/libc.so"});
  fails(1, "profmill hotspots app.data --events cycles", {"'cycles'", "cpu-cycles, cache-misses"});
  fails(1, "profmill merge app.data", {"profmill hotspots"});
  fails(1, "echo f:1:1 | profmill hotspots -", {"profmill merge"});
}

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

class AnnotateCfg : public Hotspots {
 protected:
  const std::string cfg =
      "begin_compilation\n  name \"isa:arm64\"\nend_compilation\n"
      "begin_compilation\n  name \"void A.run(int, long)\"\nend_compilation\n"
      "begin_cfg\n  name \"disassembly (after)\"\n  begin_block\n    flags \"catch\"\n    "
      "begin_HIR\n      0 0 v0 Add\n"
      "0x00000000: nop\n0x00000008: add\n<|@\n    end_HIR\n  end_block\nend_cfg\n";
};

TEST_F(AnnotateCfg, WritesCountsBesideTheInput) {
  for (const std::string& saved : {cfg, "\xEF\xBB\xBF" + replaced(cfg, "\n", "\r\n")}) {
    write("app.cfg", saved);
    succeeds("profmill annotate-cfg --cfg app.cfg --perf-data app.data app.data");
    EXPECT_EQ(read("app-annotated.cfg"),
              "begin_compilation\n  name \"isa:arm64\"\nend_compilation\n"
              "begin_compilation\n  name \"[cpu-cycles: 90.00%, cache-misses: 100.00%] void "
              "A.run(int, long)\"\nend_compilation\n"
              "begin_cfg\n  name \"disassembly (after)\"\n  begin_block\n"
              "    flags \"cpu-cycles: 33.33%\" \"cache-misses: 100.00%\" \"CO\" \"catch\" \n    "
              "begin_HIR\n      0 0 v0 Add\n"
              "_                          0x00000000: nop\ncpu-cycles:    60 (33.33%) 0x00000008: "
              "add\ncache-misses: 10 (100.00%)\n"
              "<|@\n    end_HIR\n  end_block\nend_cfg\n");
  }
}

TEST_F(AnnotateCfg, ABadGraphLeavesTheOldOutput) {
  write("out", "old");
  const auto refuses = [&](const std::string& text, const std::string& options,
                           std::string_view phrase) {
    write("bad.cfg", text);
    fails(1,
          "profmill annotate-cfg --cfg bad.cfg --perf-data app.data --output-file out " + options,
          {phrase});
    EXPECT_EQ(read("out"), "old");
  };
  refuses(replaced(cfg, "arm64", "riscv64"), "", "bad.cfg: line 2: the CFG is for riscv64");
  refuses(replaced(cfg, "0x00000008:", "oops"), "", "line 14");
  refuses(cfg.substr(0, cfg.size() - 8), "", "cut short");
  refuses(replaced(cfg, "A.run", "B.run").substr(0, cfg.size() - 8), "", "cut short");
  refuses(cfg, "--primary-event instructions", "cpu-cycles, cache-misses");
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
