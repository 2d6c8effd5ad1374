#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace profmill::io {

/// A file of the folder that an archive would unpack to.
struct Member {
  /// Without a leading `/` or `./`, but perhaps with `../`.
  std::string path;
  /// The number of the entry that holds its bytes; for a link, that of its target.
  size_t entry = 0;
  uint64_t size = 0;
  /// Why it cannot be read.
  std::string error;
  /// If the way to it leads through a symbolic link, its path without any.
  std::string target;
  /// It is a folder, which cannot be entered.
  bool unlisted = false;
};

}  // namespace profmill::io
