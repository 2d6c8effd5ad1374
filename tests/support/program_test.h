#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json_fwd.hpp>

namespace profmill::test {

using ::testing::HasSubstr;
using ::testing::Not;
using Json = nlohmann::json;

/// A small profile with every common kind of line, as llvm-profdata would write it.
inline const std::string small_profile =
    "main:300:10\n"
    " 1: 100\n"
    " 2.1: 150 draw:90 idle:60\n"
    " 3: step:50\n"
    "  1: 50\n"
    "draw:90:9\n"
    " 1: 90\n";

struct Result {
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs shell commands in a folder of its own. They find `profmill` on the path, the project in
/// `$SOURCE`, the shared test data in `$SHARED` and llvm-profdata in `$LLVM`. The command `same`
/// compares files or folders as `diff` does, but ignores when and how a report was made.
class ProgramTest : public ::testing::Test {
 protected:
  ProgramTest();
  ~ProgramTest() override;

  Result sh(const std::string& command) const;

  /// Expects success, and returns the whole result or just standard output.
  Result succeeds(const std::string& command) const;
  std::string output_of(const std::string& command) const { return succeeds(command).out; }

  /// Expects this exit status, and each of the phrases on standard error.
  void fails(int status, const std::string& command,
             std::initializer_list<std::string_view> phrases) const;

  /// Writes `text` to the file `in`, and returns what `profmill merge --text` makes of it.
  std::string merged(const std::string& text, const std::string& options = "") const;

  void write(const std::string& name, std::string_view bytes) const;
  std::string read(const std::string& name) const;
  Json read_json(const std::string& name) const;
  /// Without the record of its run.
  Json read_report(const std::string& name) const;
  bool exists(const std::string& name) const { return std::filesystem::exists(folder_ / name); }

  /// Returns the first of these that is missing: programs, or "$SHARED". See `REQUIRE`.
  std::string first_missing(std::initializer_list<std::string_view> needs) const;

  const std::filesystem::path& folder() const { return folder_; }

 private:
  std::filesystem::path folder_;
};

/// Whether a missing oracle must fail a test rather than skip it.
bool oracles_are_required();

/// `text` with each `from` replaced by `to`.
std::string replaced(std::string text, std::string_view from, std::string_view to);

}  // namespace profmill::test

#define REQUIRE(...)                                                                \
  if (const std::string missing = first_missing({__VA_ARGS__}); !missing.empty()) { \
    ASSERT_FALSE(oracles_are_required()) << missing << " is missing";               \
    GTEST_SKIP() << missing << " is missing";                                       \
  }
