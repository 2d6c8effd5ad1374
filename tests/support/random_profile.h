#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace profmill::test {

struct ProfileShape {
  size_t functions = 30;
  bool contexts = false;
  /// With checksums, which now and then differ between seeds.
  bool probes = false;
  bool attributes = false;
  bool vtables = false;
  /// Totals are the sums of the lines, as in a gcov file.
  bool exact_totals = false;
};

/// A text sample profile in no particular order. Different seeds share many names and locations.
std::string random_profile(uint64_t seed, const ProfileShape& shape = {});

}  // namespace profmill::test
