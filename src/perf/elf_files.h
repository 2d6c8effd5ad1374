#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "perf/symbol_table.h"

namespace profmill::perf {

/// The ELF files behind recordings. Each is read once, however many recordings use it. Thread-safe.
class ElfFiles {
 public:
  /// With `symfs`, a file is looked for in that folder: under its whole path, and then by its name.
  explicit ElfFiles(std::optional<std::string> symfs) : symfs_(std::move(symfs)) {}

  bool has_symfs() const { return symfs_.has_value(); }

  struct Found {
    /// Null if there is no such file with that build id, and then `problem` says why.
    const Binary* binary = nullptr;
    std::string problem;
  };

  /// An empty `build_id` is not checked.
  Found find(const std::string& path, std::string_view build_id);

 private:
  struct File {
    std::once_flag read;
    Binary binary;
    std::string build_id;
    std::string problem;
  };

  const File& file_at(const std::string& path);

  std::optional<std::string> symfs_;
  std::mutex mutex_;
  std::map<std::string, File> files_;
};

}  // namespace profmill::perf
