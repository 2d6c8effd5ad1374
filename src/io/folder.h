#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/file.h"

namespace profmill::io {

struct FoundFile {
  std::string path;
  /// The path within the folder that was walked, or the file's own name.
  std::string relative_path;
  /// 0 for a pipe.
  uint64_t size = 0;
  /// Why the file or folder cannot be read, if that is known already.
  std::string error;
  /// It may be a folder or an archive, whose files are then unknown.
  bool unlisted = false;
  /// It can be read only once.
  bool is_pipe = false;
  std::optional<FileIdentity> identity;

  bool is_named_pipe() const {
    return is_pipe && path != standard_stream && !path.starts_with("/dev/") &&
           !path.starts_with("/proc/");
  }
};

/// Whether the file, or a folder above it, is profmill's own bookkeeping or macOS's, and so never
/// an input.
bool is_bookkeeping(std::string_view relative_path);

/// The files under the folder `path`, sorted by path; or `path` itself, if it is no folder.
/// Symbolic links are followed. The subfolder `except`, if there is one, is left out.
std::vector<FoundFile> find_files(const std::string& path, const std::string& except = "");

}  // namespace profmill::io
