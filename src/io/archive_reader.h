#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/input_stream.h"

struct archive;

namespace profmill::io {

bool is_zip(std::string_view start);

struct ArchiveEntry {
  std::string path;
  bool is_file = false;
  /// What a link points to.
  std::string link;
  bool is_hard_link = false;
};

/// One pass over a tar or zip stream. Throws if it is cut short or damaged.
class ArchiveReader {
 public:
  static constexpr size_t piece_size = 256 << 10;

  explicit ArchiveReader(InputStream plain);
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;
  ~ArchiveReader() = default;

  /// None at the end, once that has been checked.
  std::optional<ArchiveEntry> next();
  size_t entries_read() const { return entries_read_; }

  /// Appends up to `piece_size` bytes of the current entry. Returns false if there were no more.
  bool read_more(Buffer& to);

 private:
  std::string_view next_block();
  void check_end();
  [[noreturn]] void reject(std::string_view cause) const;
  [[noreturn]] void reject_as_library_says() const;

  InputStream stream_;
  bool is_zip_;
  /// An exception cannot pass through libarchive, so it waits here.
  std::exception_ptr stream_error_;
  /// The last bytes of a zip file, where its end record is.
  std::string tail_;
  size_t entries_read_ = 0;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace profmill::io
