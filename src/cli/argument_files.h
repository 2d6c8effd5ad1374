#pragma once

#include <span>
#include <string>
#include <vector>

namespace profmill::cli {

struct Arguments {
  std::vector<std::string> words;
  /// The files that some of them came from.
  std::vector<std::string> files;
};

/// Replaces each `@FILE` by the arguments in that file, which are split and quoted as for GCC. It
/// stays as it is if there is no such file, or if a file has the whole name, with the `@`.
Arguments expand_argument_files(std::span<char* const> typed);

}  // namespace profmill::cli
