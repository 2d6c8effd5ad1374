// The manuals: each example runs, and each page agrees with the table of options.

#include <filesystem>
#include <fstream>

#include "support/program_test.h"
#include "support/recording.h"

namespace profmill::test {
namespace {

class Docs : public ProgramTest {
 protected:
  /// What the examples take for granted.
  Docs() {
    succeeds(
        "cp -r $SOURCE/configs .; rm -rf configs/out; "
        "sed 's/\"f\"/\"Mill.grind\"/' $SOURCE/tests/fuzz/corpus/cfg/seed-block >app.cfg");
    RecordingBuilder recording;
    recording.map(1, 0x10000, 0x1000, 0, "/app.odex");
    recording.symbols("/app.odex", {{0x1000, 0x20, "Mill.grind"}});
    recording.sample(1, 0x10008, 5);
    write("perf.data", recording.file());
  }

  /// Runs the indented lines that start with `profmill`, and returns how many there were.
  size_t run_examples(const std::filesystem::path& page) const {
    size_t count = 0;
    std::ifstream lines(page);
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with("    profmill ")) continue;
      for (std::string more; line.ends_with('\\') && std::getline(lines, more);)
        line += "\n" + more;
      succeeds(line);
      ++count;
    }
    return count;
  }
};

TEST_F(Docs, EveryExampleRuns) {
  const std::filesystem::path source = PROFMILL_SOURCE_DIR;
  EXPECT_GT(run_examples(source / "README.md"), 0);
  size_t count = 0;
  for (const auto& page : std::filesystem::directory_iterator(source / "docs"))
    if (page.path().extension() == ".md") count += run_examples(page);
  EXPECT_GT(count, 10);
}

TEST_F(Docs, TheManualAndCompletionsKnowEveryOption) {
  succeeds(
      R"(for command in $(profmill --help | grep -oE '^  [a-z-]+ '); do profmill $command --help; done |
              grep -oE '^ +(-., )?--[a-z0-9-]+' | sed 's/.*--//' | sort -u >options)");
  for (const char* option : {"\nredact-icf\n", "\nout-dir\n", "\nsymfs\n"})
    EXPECT_THAT(read("options"), HasSubstr(option));
  write("missing",
        "profmill manual $1 | tr -d '\\\\' >page\n"
        "while read -r o; do grep -qE -- --$o'([^a-z0-9-]|f[A-Z]|$)' page || echo $o; done "
        "<options\n");
  for (const char* kind : {"man", "bash", "zsh"})
    EXPECT_EQ(output_of(fmt::format("bash -e missing {}", kind)), "");
}

TEST_F(Docs, BashCompletesCommandsAndTheirOptions) {
  write(
      "try",
      "source <(profmill manual bash); COMP_WORDS=(profmill \"$@\"); COMP_CWORD=$#\n"
      "_profmill profmill \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; echo \"${COMPREPLY[@]}\"\n");
  EXPECT_EQ(output_of("bash try mer"), "merge\n");
  EXPECT_EQ(output_of("bash try merge --redact"), "--redact --redact-list --redact-icf\n");
}

TEST_F(Docs, ATypoSuggestsTheNearWord) {
  fails(2, "profmill marge", {"merge"});
  fails(2, "profmill merge --redact-ifc in", {"--redact-icf"});
}

}  // namespace
}  // namespace profmill::test
