#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "io/file_range.h"

namespace profmill::io {

/// Room on disk for bytes that would not fit in memory. The file has no name, so nothing is left of
/// it however the process ends. It is made on first use. Thread-safe.
class ScratchFile {
 public:
  /// In `$TMPDIR`, or else in /var/tmp, since /tmp is often memory.
  ScratchFile();
  explicit ScratchFile(std::string folder) : folder_(std::move(folder)) {}

  /// Room for bytes that the caller can do without. There is none if the folder cannot be written,
  /// or once half of its free space is taken.
  std::optional<FileRange> try_claim(uint64_t size);

  /// Writes at `start` within a range that was claimed. Returns false if the disk is full after
  /// all.
  bool try_write(const FileRange& range, uint64_t start, std::string_view bytes);

  /// For bytes that must be kept. If the folder cannot be written, they stay in memory. Throws
  /// MachineFailure if there is no room.
  FileRange keep(std::string_view bytes);

  /// The same for all of a stream. No other call may add to the file meanwhile.
  FileRange keep(InputStream& stream);

 private:
  void create();

  std::string folder_;
  std::once_flag is_created_;
  std::shared_ptr<const Descriptor> file_;
  std::atomic<uint64_t> room_ = 0;
  std::atomic<uint64_t> size_ = 0;
};

}  // namespace profmill::io
