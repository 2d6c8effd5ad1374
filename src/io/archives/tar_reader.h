// libarchive reads only the container, behind our codecs: its own decoders ignore checksums.
#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <string_view>

#include "io/archives/tree.h"
#include "io/input_stream.h"

struct archive;

namespace profmill::io {

/// One pass over a tar stream. Throws if it is cut short or damaged, and then on every later call.
class TarReader {
 public:
  explicit TarReader(InputStream plain);
  TarReader(const TarReader&) = delete;
  TarReader& operator=(const TarReader&) = delete;
  ~TarReader() = default;

  /// None at the end, once that has been checked.
  std::optional<ArchiveEntry> next();
  size_t entries_read() const { return entries_read_; }

  /// Where the bytes of the current entry start in the stream; none if it has holes.
  std::optional<uint64_t> data_offset() const { return data_offset_; }

  /// Reads on in the current entry, and less than `size` only at its end.
  size_t read(char* to, size_t size);

  /// All of the current entry, which has this size.
  Buffer read_whole(uint64_t size);

 private:
  std::string_view next_block();
  void check_end();
  [[noreturn]] void reject(std::string_view cause);
  [[noreturn]] void reject_as_library_says();

  InputStream stream_;
  /// An exception cannot pass through libarchive, so it waits here.
  std::exception_ptr error_;
  size_t entries_read_ = 0;
  std::optional<uint64_t> data_offset_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace profmill::io
