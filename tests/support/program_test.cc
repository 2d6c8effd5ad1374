#include "support/program_test.h"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

namespace profmill::test {

namespace fs = std::filesystem;

ProgramTest::ProgramTest() {
  std::string pattern = fs::temp_directory_path() / "profmill-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  folder_ = fs::path(pattern) / "work";
  fs::create_directory(folder_);
}

ProgramTest::~ProgramTest() {
  std::error_code ignored;
  fs::remove_all(folder_.parent_path(), ignored);
}

Result ProgramTest::sh(const std::string& command) const {
  const char* const data = std::getenv("PROFMILL_TEST_DATA");
  const fs::path shared = fs::path(PROFMILL_SOURCE_DIR) / (data != nullptr ? data : "../shared");
  const std::string_view same =
      R"sh(same() { diff -r -I '^ *"\(started\|seconds\|command\)":' -I '^run,' -I 'Run at ' "$@"; })sh";
  write("../script",
        fmt::format("export PATH='{}':$PATH SOURCE='{}' SHARED='{}' LLVM=llvm-profdata-22 "
                    "PROFMILL_VALIDATE=1\n{}\n{}\n",
                    PROFMILL_BINARY_DIR, PROFMILL_SOURCE_DIR, shared.native(), same, command));
  const int status =
      std::system(fmt::format("cd '{}' && bash -eo pipefail ../script </dev/null >../out 2>../err",
                              folder_.native())
                      .c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read("../out"), read("../err")};
}

Result ProgramTest::succeeds(const std::string& command) const {
  Result result = sh(command);
  EXPECT_EQ(result.status, 0) << command << "\n" << result.out.substr(0, 2000) << result.err;
  return result;
}

void ProgramTest::fails(int status, const std::string& command,
                        std::initializer_list<std::string_view> phrases) const {
  const Result result = sh(command);
  EXPECT_EQ(result.status, status) << command << "\n" << result.err;
  for (const std::string_view phrase : phrases)
    EXPECT_THAT(result.err, HasSubstr(std::string(phrase))) << command;
}

std::string ProgramTest::merged(const std::string& text, const std::string& options) const {
  write("in", text);
  return output_of("profmill merge in --text " + options);
}

void ProgramTest::write(const std::string& name, std::string_view bytes) const {
  fs::create_directories((folder_ / name).parent_path());
  std::ofstream(folder_ / name, std::ios::binary) << bytes;
}

std::string ProgramTest::read(const std::string& name) const {
  const std::ifstream file(folder_ / name, std::ios::binary);
  EXPECT_TRUE(file.is_open()) << name << " is missing";
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

Json ProgramTest::read_report(const std::string& name) const {
  Json report = read_json(name);
  report.erase("run");
  return report;
}

Json ProgramTest::read_json(const std::string& name) const {
  return Json::parse(read(name));
}

std::string ProgramTest::first_missing(std::initializer_list<std::string_view> needs) const {
  for (const std::string_view need : needs) {
    if (need == "$SHARED") {
      if (sh(R"(test -d "$SHARED/data")").status != 0) return "The folder PROFMILL_TEST_DATA";
    } else if (sh(fmt::format("command -v {}", need)).status != 0) {
      return sh(fmt::format("printf %s {}", need)).out;
    }
  }
  return "";
}

bool oracles_are_required() {
  return std::getenv("PROFMILL_REQUIRE_ORACLES") != nullptr;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  boost::algorithm::replace_all(text, from, to);
  return text;
}

}  // namespace profmill::test
