#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "names/name_table.h"

namespace profmill {

/// The functions that a binary has, under each spelling that a profile may use for them.
/// Thread-safe.
class BinaryNames {
 public:
  explicit BinaryNames(std::span<const std::string_view> names);
  /// For the other direction: the functions that a profile has.
  BinaryNames(std::span<const NameId> listed, const NameTable& names);

  /// Ignores the suffixes that compilers add to a copy of a function, and the path that
  /// instrumentation puts before a static one.
  bool has(NameId name, const NameTable& names) const;

  std::string digest() const;

 private:
  /// Sorted. They are MD5 hashes, since that is all that some profiles have.
  std::vector<uint64_t> hashes_;
};

}  // namespace profmill
