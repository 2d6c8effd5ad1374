#pragma once

#include <string>
#include <vector>

#include "support/program_test.h"

namespace profmill::test {

/// For tests that a redacted name is nowhere. Each such name contains "Secret".
class LeakTest : public ProgramTest {
 protected:
  /// The files at or beneath `paths` that hold that word, or the MD5 hash of one of the `names` in
  /// binary or decimal. Looks into compressed files, and into zlib blocks within files.
  std::string leaks_in(const std::string& paths,
                       const std::vector<std::string>& names = {"Secret"}) const;
};

}  // namespace profmill::test
