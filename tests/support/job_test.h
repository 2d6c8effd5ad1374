#pragma once

#include <string>

#include "support/program_test.h"

namespace profmill::test {

/// For tests of what a job does to the files around it.
class JobTest : public ProgramTest {
 protected:
  /// The text of a profile with one function.
  static std::string profile(const std::string& name, uint64_t samples) {
    return fmt::format("{0}:{1}:1\n 1: {1}\n", name, samples);
  }

  /// Any profile as text.
  std::string text_of(const std::string& path) const {
    return output_of(fmt::format("profmill merge {} --text", path));
  }

  /// The name, type, link target and content of everything in the test's folder.
  std::string snapshot() const {
    return output_of(
        "find . -printf '%p %y %l\\n' | sort; find . -type f -exec md5sum {} + | sort");
  }

  /// Expects status 2 with these phrases, and that nothing is created or changed.
  void is_refused(const std::string& command,
                  std::initializer_list<std::string_view> phrases) const {
    const std::string before = snapshot();
    fails(2, command, phrases);
    EXPECT_EQ(snapshot(), before) << command;
  }

  /// The paths that a JSON report lists as skipped, with spaces between.
  std::string skipped_in(const std::string& report) const;

  std::string temporaries() const { return output_of("find . -name '*.tmp'"); }

  /// Runs a command without root's right to ignore permissions.
  static constexpr const char* unprivileged =
      "$([ $(id -u) = 0 ] && echo setpriv --bounding-set=-dac_override,-dac_read_search) ";
};

}  // namespace profmill::test
