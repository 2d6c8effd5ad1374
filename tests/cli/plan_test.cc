// A job harms no input and counts nothing twice, however often it runs.

#include <nlohmann/json.hpp>

#include "support/job_test.h"
#include "support/recording.h"

namespace profmill::test {
namespace {

class OwnResults : public JobTest {
 protected:
  OwnResults() { write("in/a.txt", profile("f", 10)); }

  void gives_ten_each_time(const std::string& command, const std::string& output) const {
    for (int run = 0; run < 3; ++run) {
      succeeds(command);
      EXPECT_EQ(text_of(output), profile("f", 10)) << command;
    }
    EXPECT_EQ(read("in/a.txt"), profile("f", 10));
  }
};

TEST_F(OwnResults, AnOutputAndAReportInTheInputFolderAreSkipped) {
  gives_ten_each_time("profmill merge in -o in/all.afdo --report in/r.json", "in/all.afdo");
  EXPECT_EQ(skipped_in("in/r.json"), "in/all.afdo in/r.json");
}

TEST_F(OwnResults, UnderAnySpelling) {
  succeeds("ln -s in alias; ln -s all.afdo in/latest; ln -s in/all.afdo link");
  for (const char* paths : {"in -o link", "in -o ./in/../in/all.afdo", "alias -o in/all.afdo",
                            "in/ -o alias/all.afdo", "$PWD/in -o in/latest", "in >in/all.afdo"})
    gives_ten_each_time(fmt::format("profmill merge {}", paths), "in/all.afdo");
}

TEST_F(OwnResults, PartsStateAndListsAreSkipped) {
  write("in/list", "in\n");
  gives_ten_each_time(
      "for step in '--shard 0/1' '--join 1'; do "
      "profmill merge -f in/list -o out --parts in/parts --report r.json $step; done",
      "out");
  EXPECT_EQ(skipped_in("r.json"), "in/list in/parts/0-of-1.part");
  succeeds("rm -r in/list in/parts");
  gives_ten_each_time("profmill batch in --out-dir in/out --report r.json", "in/out/a.txt");
  EXPECT_EQ(skipped_in("r.json"), "in/out/.profmill in/out/a.txt");
  gives_ten_each_time("rm -r in/out/.profmill; profmill batch in --out-dir in/out", "in/out/a.txt");
}

TEST_F(OwnResults, AFileThatIsNamedItselfMayBeTheOutput) {
  EXPECT_THAT(succeeds("profmill merge in/a.txt in/a.txt -o in/a.txt").err,
              HasSubstr("in/a.txt: it is both an input and the output"));
  EXPECT_EQ(read("in/a.txt"), "f:20:2\n 1: 20\n");
}

TEST_F(OwnResults, AHardLinkToTheOutputIsStillAnInput) {
  write("in/b.txt", profile("g", 5));
  succeeds("ln in/b.txt out.txt; profmill merge in -o out.txt");
  EXPECT_EQ(read("out.txt"), profile("f", 10) + profile("g", 5));
  EXPECT_EQ(read("in/b.txt"), profile("g", 5));
}

class Clashes : public JobTest {
 protected:
  Clashes() {
    write("in/libA-1.txt", profile("f", 10));
    write("in/libA-2.txt", profile("f", 10));
  }
};

TEST_F(Clashes, AGroupMustNotJoinItsOwnInputs) {
  is_refused("profmill batch in --group-by '(lib[A-Z])' --out-dir in --report new/r.json",
             {"the next run would read the output in/libA"});
  is_refused("profmill batch in --group-by '(lib[A-Z])' --out-dir in --dry-run", {"next run"});
  is_refused("profmill batch in --group-by '(lib[A-Z])' --out-dir in --shard 0/2", {"next run"});
  is_refused("profmill batch in --compress zstd --out-dir in --in-place", {"in/libA-1.txt.zst"});
}

TEST_F(Clashes, AGroupThatItsPatternDoesNotMatchMayLieBesideItsInputs) {
  for (int run = 0; run < 3; ++run) {
    EXPECT_THAT(succeeds("profmill batch in --group-by '(lib[A-Z])-' --out-dir in").err,
                Not(HasSubstr("warning")));
    EXPECT_EQ(read("in/libA.txt"), "f:20:2\n 1: 20\n");
  }
}

TEST_F(Clashes, NoOutputLandsOnAnInputThatIsNotChosen) {
  for (const char* name : {"libA.txt", "libA.afdo", "libA.profdata", "libA.gcov.imports"}) {
    write(fmt::format("in/{}", name), profile("g", 1));
    is_refused("profmill batch in --group-by '(lib[A-Z])-' --out-dir in", {"overwrite", name});
    succeeds(fmt::format("rm in/{}", name));
  }
  write("in/sub/libA-1.txt", profile("g", 1));
  is_refused("profmill batch in --out-dir in/sub", {"in/sub/libA-1.txt", "earlier output"});
}

TEST_F(Clashes, NoOutputLandsOnAnInputThroughALink) {
  succeeds("mkdir o; ln -s ../in/libA-2.txt o/libA.txt; ln -s in/libA-2.txt link.txt");
  is_refused("profmill batch in --group-by '(lib[A-Z])' --latest 1 --out-dir o", {"in/libA-2.txt"});
  is_refused("profmill merge in -o link.txt", {"in/libA-2.txt"});
  succeeds("ln -s in alias; tar -cf p.tar in; ln -s ../p.tar o/all.txt");
  is_refused("profmill batch in --out-dir alias", {"--in-place"});
  is_refused("profmill batch in --out-dir new/../in", {"--in-place"});
  is_refused("profmill merge p.tar -o o/all.txt", {"p.tar"});
}

TEST_F(Clashes, NoReportLandsOnAnythingThatIsRead) {
  write("a.json", profile("f", 1));
  write("list.csv", "a.json\n");
  write("in/b.md", profile("f", 1));
  write("bad.json", "not a profile");
  is_refused("profmill merge -f list.csv --report a.json", {"a.json"});
  is_refused("profmill merge -f <(echo bad.json) --report bad.json", {"bad.json"});
  is_refused("profmill merge -f list.csv --report list.csv", {"list.csv"});
  is_refused("profmill merge in --report in/b.md", {"in/b.md"});
  is_refused("profmill merge in --baseline bad.json --min-overlap 1% --report bad.json",
             {"baseline"});
  is_refused("profmill batch a.json --out-dir o --report o/a.json", {"o/a.json"});
}

TEST_F(Clashes, NoOutputLandsOnTheJobsOtherFiles) {
  write("map", "f g\n");
  write("j.toml", "inputs = ['in']\noutput = 'j.toml'\n");
  is_refused("profmill merge in -r map -o map", {"the file map"});
  is_refused("profmill run j.toml", {"the file j.toml"});
  is_refused("profmill merge in --parts p -o p/0-of-1.part --join 1", {"part"});
  succeeds("profmill batch in --out-dir o");
  is_refused("profmill batch in --out-dir o --baseline o/libA-1.txt --min-overlap 1%",
             {"baseline"});
}

TEST_F(Clashes, NoListingLandsOnItsInput) {
  is_refused("profmill show in/libA-1.txt -o in/libA-1.txt", {"overwrite"});
  is_refused("profmill diff in/libA-1.txt in/libA-2.txt -o in/libA-2.txt", {"overwrite"});
  RecordingBuilder recording;
  recording.sample(1, 0x10008, 5);
  write("runs/perf.data", recording.file());
  is_refused("profmill hotspots runs -o runs/perf.data", {"overwrite"});
  succeeds("profmill hotspots runs -o runs/top.txt; profmill hotspots runs -o runs/top.txt");
}

TEST_F(Clashes, NoTwoWritesShareAFile) {
  write("j.toml", "inputs = ['in']\noutput = 'o/p'\n[[job]]\nkeep = 1\n[[job]]\nkeep = 2\n");
  is_refused("profmill run j.toml", {"of job 2 would overwrite the output o/p of job 1"});
  succeeds("profmill run j.toml --job 2; ln -s libA-2.txt o/libA-1.txt");
  is_refused("profmill batch in --out-dir o", {"o/libA-1.txt", "o/libA-2.txt"});
  is_refused("profmill merge in -o r.json --report ./r.json", {"r.json"});
}

class InPlace : public JobTest {
 protected:
  InPlace() {
    std::string text;
    for (uint64_t i = 40; i > 0; --i) text += profile(fmt::format("f{}", i), i * i);
    for (const char* name : {"in/a.txt", "in/b.txt", "in/sub/c.txt", "original"}) write(name, text);
    trimmed_once = output_of("profmill merge original --keep-samples 90% --text");
  }

  void all_are_trimmed_once() const {
    for (const char* name : {"in/a.txt", "in/b.txt", "in/sub/c.txt"})
      EXPECT_EQ(read(name), trimmed_once) << name;
  }

  const std::string job = "profmill batch in --keep-samples 90% --out-dir in";
  std::string trimmed_once;
};

TEST_F(InPlace, MustBeAskedFor) {
  is_refused(job, {"in/a.txt", "--in-place"});
  is_refused(job + " --in-place --group-by '(.)'", {"--group-by"});
}

TEST_F(InPlace, ARerunLeavesFinishedFilesAlone) {
  succeeds("ln -s a.txt in/latest; " + job + " --in-place");
  succeeds("cp original in/b.txt");
  EXPECT_THAT(succeeds(job + " --in-place").err, HasSubstr("Wrote 1 output to in; 2 up to date"));
  succeeds(job +
           " --in-place --min-functions 2 --explain f1 --exclude a.txt --exclude latest --prune");
  succeeds("cp $(command -v profmill) other; echo >>other");
  EXPECT_THAT(succeeds(replaced(job, "profmill", "./other") + " --in-place").err,
              HasSubstr("3 up to date"));
  fails(1, "./other batch in --keep 3 --out-dir in --in-place", {"--force"});
  all_are_trimmed_once();
  succeeds("profmill batch in --keep 1 --out-dir in --in-place");
  EXPECT_EQ(read("in/a.txt"), profile("f40", 1600));
}

TEST_F(InPlace, ShardsAgreeWhileTheFilesShrink) {
  for (const char* step : {"--shard 1/2", "--shard 0/2", "--shard 1/2", "--join 2", ""})
    succeeds(fmt::format("{} --in-place {}", job, step));
  all_are_trimmed_once();
}

TEST_F(InPlace, DamagedStateStopsIt) {
  succeeds(job + " --in-place; truncate -s -5 in/.profmill/state");
  fails(1, job + " --in-place", {"damaged", "--force"});
  all_are_trimmed_once();
}

class Links : public JobTest {
 protected:
  Links() {
    write("in/day-1/p.txt", "f:1:0\n");
    write("in/day-2/p.txt", "f:10:0\n");
  }
};

TEST_F(Links, ALinkToAFileThatIsReadAnywayAddsNothing) {
  succeeds("ln -s day-2/p.txt in/latest; tar -cf p.tar in; ln -s day-2 in/current");
  for (const char* inputs : {"in", "in --latest 2", "p.tar", "p.tar --latest 2"})
    EXPECT_EQ(text_of(inputs), "f:11:0\n") << inputs;
  succeeds("profmill merge in --report r.json");
  EXPECT_EQ(skipped_in("r.json"), "in/current/p.txt in/latest");
  EXPECT_EQ(text_of("in in"), "f:22:0\n");
  EXPECT_EQ(text_of("in/latest in/day-2/p.txt"), "f:20:0\n");
}

TEST_F(Links, ALinkCountsWhereItsTargetDoesNot) {
  write("elsewhere", "f:100:0\n");
  succeeds("ln -s day-2/p.txt in/latest; ln -s ../elsewhere in/x; ln -s ../elsewhere in/y");
  EXPECT_EQ(text_of("in"), "f:111:0\n");
  EXPECT_EQ(text_of("in --include latest"), "f:10:0\n");
  EXPECT_EQ(text_of("in --exclude '[xy]' --source-by '(latest|day)'"), "f:21:0\n");
  EXPECT_EQ(output_of("profmill batch in --out-dir out; cat out/latest"), "f:10:0\n");
}

class JobFilePlan : public JobTest {
 protected:
  JobFilePlan() { write("in/a.txt", profile("f", 10)); }
};

TEST_F(JobFilePlan, JobsThatWriteAmongTheirSharedInputsDoNotReadEachOther) {
  write("in/j.toml",
        "inputs = ['.']\n[[job]]\noutput = 'x.txt'\nreport = 'x.json'\n[[job]]\nout-dir = 'each'\n"
        "[[job]]\noutput = 'y.txt'\n");
  for (const char* options : {"", "", "--job 1", "--job 3", "--job 2"}) {
    succeeds(fmt::format("profmill run in/j.toml {}", options));
    EXPECT_EQ(read("in/x.txt") + read("in/y.txt"), profile("f", 10) + profile("f", 10));
    EXPECT_EQ(output_of("ls in/each"), "a.txt\n");
  }
}

TEST_F(JobFilePlan, AChainIsPlannedBeforeItsFilesExist) {
  const std::string chain =
      "[[job]]\ninputs = ['in']\nout-dir = 'mid'\n[[job]]\ninputs = ['mid']\nout-dir = 'out'\n";
  write("j.toml", chain + "[[job]]\ninputs = ['in']\noutput = 'out/a.txt'\n");
  is_refused("profmill run j.toml", {"out/a.txt"});
  write("j.toml", chain);
  EXPECT_THAT(output_of("profmill run j.toml --dry-run"), HasSubstr("out/a.txt\n  < mid/a.txt"));
  succeeds("profmill run j.toml; profmill run j.toml");
  EXPECT_EQ(read("out/a.txt"), profile("f", 10));
}

TEST_F(JobFilePlan, NoJobOverwritesAnEarlierOnesInput) {
  write("b.txt", profile("g", 1));
  for (const char* input : {"in", "in/a.txt"}) {
    write("j.toml", fmt::format("[[job]]\ninputs = ['{}']\noutput = 'x'\n[[job]]\ninputs = "
                                "['b.txt']\noutput = 'in/a.txt'\n",
                                input));
    is_refused("profmill run j.toml", {"in/a.txt", "of job 1"});
  }
}

TEST_F(JobFilePlan, AJobThatIsNotRunStillReports) {
  write("j.toml",
        "[[job]]\ninputs = ['gone']\noutput = 'a'\n[[job]]\ninputs = ['a']\nreport = 'r.json'\n");
  fails(1, "profmill run j.toml", {"job 2 is not run"});
  EXPECT_EQ(read_json("r.json")["status"], "refused");
}

}  // namespace
}  // namespace profmill::test
