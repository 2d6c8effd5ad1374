#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "perf/symbol_table.h"

namespace profmill::perf {

/// Recordings pad build ids with zeros, and cut them at 20 bytes. This gives the form in which they
/// can be compared, which is empty for "none".
std::string_view comparable_id(std::string_view build_id);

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

  /// The symbols of a kernel, and where `_text` and `_stext` lie among them.
  struct Kernel {
    Binary binary;
    std::map<std::string, uint64_t, std::less<>> marks;
  };

  /// From `vmlinux` in the `symfs` folder, or else from the running kernel. Null if neither is that
  /// build, or if the system hides its addresses.
  const Kernel* find_kernel(const std::string& build_id);

  /// The symbols in `/tmp/perf-PID.map`; null if there is no such file.
  const Binary* find_symbol_map(const std::string& path);

 private:
  struct File {
    std::once_flag read;
    Binary binary;
    std::string build_id;
    std::string problem;
  };

  const File& file_at(const std::string& path);
  std::optional<Kernel> read_kernel(const std::string& build_id) const;

  std::optional<std::string> symfs_;
  std::mutex mutex_;
  std::map<std::string, File> files_;
  std::map<std::string, std::optional<Kernel>> kernels_;
  std::map<std::string, std::optional<Binary>> symbol_maps_;
};

}  // namespace profmill::perf
