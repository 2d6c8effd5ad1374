#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace profmill::io {

struct FoundFile {
  std::string path;
  /// The path within the folder that was walked, or the file's own name.
  std::string relative_path;
  /// 0 for a pipe.
  uint64_t size = 0;
  /// Why the file or folder cannot be read, if that is known already.
  std::string error;
};

/// Whether a file of this name is profmill's own bookkeeping or macOS's, and so never an input.
bool is_bookkeeping(std::string_view name);

/// The files under the folder `path`, sorted by path; or `path` itself, if it is no folder.
/// Symbolic links are followed.
std::vector<FoundFile> find_files(const std::string& path);

}  // namespace profmill::io
