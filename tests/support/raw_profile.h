#pragma once

#include <cstdint>
#include <string>

namespace profmill::test {

struct RawShape {
  unsigned version = 10;
  size_t pointer_size = 8;
  bool big_endian = false;
  uint64_t flags = uint64_t{1} << 56;
  uint64_t first_counter = 5;
};

/// A raw profile of `main`, with two counters and one call site, and of its target `leaf`.
std::string raw_profile(const RawShape& shape = {});

/// What it holds, as text without comments and blank lines.
inline const std::string raw_profile_items =
    ":ir leaf 2 1 7 main 1 2 5 6 1 0 1 2 leaf:7 ** External Symbol **:3 ";

}  // namespace profmill::test
