#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

#include "io/file.h"

namespace profmill::io {

/// Bytes of an open file, which several threads can read at once. Errors leave the path for the
/// caller to add.
struct FileRange {
  std::shared_ptr<const Descriptor> file;
  uint64_t offset = 0;
  uint64_t size = 0;

  /// Throws if it would reach past the end.
  FileRange slice(uint64_t start, uint64_t length) const;

  InputStream open() const;
};

/// A file that is opened again and again, since a job may have more of them than descriptors.
class ReopenedFile {
 public:
  explicit ReopenedFile(std::string path) : path_(std::move(path)) {}
  /// For bytes that have no path. They stay open.
  explicit ReopenedFile(FileRange bytes) : kept_(std::move(bytes)) {}

  /// Throws if the file has changed since the first call. One call at a time.
  FileRange open();

 private:
  /// The inode, the size and the time of the last change.
  using Stamp = std::tuple<uint64_t, int64_t, int64_t, int64_t>;

  std::string path_;
  FileRange kept_;
  std::optional<Stamp> stamp_;
  std::weak_ptr<const Descriptor> still_open_;
};

}  // namespace profmill::io
