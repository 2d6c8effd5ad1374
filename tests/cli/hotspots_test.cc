#include "support/fixtures/hotspots.h"

namespace profmill::test {
namespace {

TEST_F(Hotspots, LostSamplesAreStatedAsAShare) {
  RecordingBuilder recording(RecordingBuilder::Tool::linux_perf);
  recording.sample(1, 0x10008, 5);
  recording.record(13, numbers(8, {3}));
  write("lossy", recording.file());
  EXPECT_THAT(succeeds("profmill hotspots lossy").err, HasSubstr("lost 3 records of 4 (75.00%)"));
}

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

}  // namespace
}  // namespace profmill::test
