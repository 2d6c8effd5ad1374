// What scripts that were written for llvm-profdata, and the builds behind them, bring along.

#include <nlohmann/json.hpp>

#include "support/fixtures/instr_formats.h"

namespace profmill::test {
namespace {

class LlvmScripts : public InstrFormats {
 protected:
  LlvmScripts() {
    write("a.profraw", raw_profile());
    write("samples", small_profile);
  }
};

TEST_F(LlvmScripts, ArgumentFilesMayNestQuoteAndComeFromWindows) {
  write("with space", raw_profile());
  write("inner", "\xEF\xBB\xBF\"with space\"\r\n");
  write("outer", "merge\r\n@inner --text\r\n\r\n");
  write("blank", "\n");
  EXPECT_EQ(output_of("profmill @outer @blank"), output_of("profmill merge a.profraw --text"));
  write("loop", "@loop");
  fails(2, "profmill merge @loop", {"loop: it names itself"});
  fails(2, "profmill merge @inner -o inner", {"would overwrite"});
  write("@inner", small_profile);
  EXPECT_EQ(output_of("profmill merge @inner --text"), small_profile);
}

TEST_F(LlvmScripts, ATildeIsTheHomeFolderAndRepeatsMayAgree) {
  EXPECT_EQ(output_of("HOME=$PWD profmill merge --weighted-input=1,~/samples --text"),
            small_profile);
  succeeds(
      "profmill merge a.profraw -sparse --sparse=1 -j 2 --num-threads=02 -o out --output ./out");
  fails(2, "profmill merge a.profraw --sparse --sparse=false", {"given twice"});
}

TEST_F(LlvmScripts, AnEmptyFileAmongRawProfilesIsSkippedAndCounted) {
  write("runs/0.profraw", "");
  write("runs/1.profraw", raw_profile());
  for (const char* command :
       {"merge runs -o out", "merge runs.tar -o out", "batch runs --out-dir each",
        "batch runs --group-by '^(runs)' --out-dir groups",
        R"(merge runs --shard 0/2 -o out; profmill merge runs --shard 1/2 -o out
           profmill merge runs --join 2 -o out)"}) {
    const Result result =
        succeeds(fmt::format("tar -cf runs.tar runs; profmill {} --report r.json", command));
    EXPECT_THAT(result.err, HasSubstr("warning: skipped runs")) << command;
    EXPECT_EQ(read_json("r.json")["inputs"][0]["status"], "invalid") << command;
  }
  fails(1, "profmill merge runs --failure-mode any -o out", {"0.profraw: the file is empty"});
  fails(1, "profmill merge runs --max-invalid 0 -o out", {"--max-invalid"});
  fails(1, "profmill merge runs/0.profraw -o out", {"0.profraw: the file is empty"});
  fails(1, "profmill merge runs/0.profraw samples -o out", {"0.profraw: the file is empty"});
}

TEST_F(LlvmScripts, AProfileWithoutRecordsMixesWithAnyOther) {
  const std::string bare = raw_profile({.flags = 0}).substr(0, 16) + std::string(112, '\0');
  write("bare", bare);
  write("both", bare + raw_profile() + bare);
  for (const char* inputs : {"bare a.profraw", "a.profraw bare", "both"}) {
    EXPECT_EQ(items_of(inputs), raw_profile_items);
    EXPECT_EQ(version_of(inputs), "12\n");
  }
}

TEST_F(LlvmScripts, Version14CallsForItselfAndCanBeWrittenAs13) {
  write("new", raw_profile({.version = 11}));
  EXPECT_EQ(version_of("a.profraw new"), "14\n");
  write("mcdc", "f\n1\n1\n1\n$9\n1\n2\n3\n4\n5\n6\n7\n8\n9\n");
  succeeds("profmill merge mcdc --indexed-version 14 -o 14");
  EXPECT_EQ(succeeds("profmill merge -q 14 --indexed-version 13 -o 13").err, "");
  EXPECT_EQ(items_of("13"), items_of("mcdc"));
}

TEST_F(LlvmScripts, Extbinary104IsRead) {
  succeeds("profmill merge samples -o p; printf h | dd of=p bs=1 seek=9 conv=notrunc");
  EXPECT_THAT(output_of("profmill show p"), HasSubstr("version 104"));
  EXPECT_EQ(output_of("profmill merge p --text"), small_profile);
}

TEST_F(LlvmScripts, APathPrefixIsReplacedInNamesAndTargets) {
  const auto build = [](const std::string& folder) {
    return fmt::format(":ir\nmain\n1\n1\n1\n1\n0\n1\n1\n{0}/a.c;f:4\n{0}/a.c;f\n1\n1\n4\n", folder);
  };
  write("17", build("/ci/17"));
  write("18", build("/ci/18"));
  EXPECT_EQ(
      items_of("<(profmill merge 17) 18 --path-prefix-map /ci/17=. --path-prefix-map /ci/18/=./"),
      ":ir ./a.c;f 1 1 8 main 1 1 2 1 0 1 1 ./a.c;f:8 ");
  EXPECT_EQ(items_of("17 --path-prefix-map /ci/1=x"), items_of("17"));
  fails(2, "profmill merge samples --path-prefix-map a=b", {"does not apply"});
}

TEST_F(LlvmScripts, OtherToolsProfilesAreRefusedByName) {
  using namespace std::string_literals;
  refuses("1 main 1c 1 foo/1 0 0 221\n", {"BOLT", "merge-fdata"});
  refuses("no_lbr cycles:u:\n1 main 1c 3\n", {"BOLT", "merge-fdata"});
  refuses("---\nheader:\n  binary-name: a.out\n", {"BOLT", "merge-fdata"});
  refuses("\x48\x80\x01\x0a\x04\x08\x01\x10\x02\x32\x00"s, {"pprof"});
}

TEST_F(LlvmScripts, ShowNeverHidesAContextSensitiveProfile) {
  write("cs", ":csir\nf\n0x1000000000000001\n1\n5\n");
  EXPECT_THAT(output_of("profmill show cs"), HasSubstr("Total functions: 1\n"));
  EXPECT_THAT(output_of("profmill show cs --showcs"), HasSubstr("Total functions: 1\n"));
  EXPECT_THAT(succeeds("profmill show cs --all-functions").err, HasSubstr("--showcs"));
}

TEST_F(LlvmScripts, ShowRefusesWhatDoesNotApply) {
  fails(2, "profmill show samples --covered", {"--covered does not apply"});
  fails(2, "profmill show samples --show-sec-info-only", {"extbinary"});
  EXPECT_TRUE(Json::parse(output_of("profmill show samples --json")).is_array());
  EXPECT_TRUE(Json::parse(output_of("profmill show samples --format json")).is_object());
}

}  // namespace
}  // namespace profmill::test
