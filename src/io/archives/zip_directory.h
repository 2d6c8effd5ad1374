// The directory at the end of a zip file says what the file holds. libarchive would follow the
// local headers instead, skip one that is damaged, and not say where a member's bytes lie.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/archives/zip_layout.h"
#include "io/file_range.h"

namespace profmill::io::zip {

struct Entry {
  /// With `/` between folders, and after the name of one.
  std::string path;
  bool is_link = false;
  bool is_encrypted = false;
  Method method = Method::store;
  uint32_t crc = 0;
  uint64_t plain_size = 0;
  uint64_t stored_size = 0;
  /// Of the stored bytes.
  uint64_t offset = 0;
};

/// The entries in the order of the directory. Headers have no checksum, so each is compared with
/// its local copy: a flipped bit in a name must not make one member replace another.
std::vector<Entry> read_directory(const FileRange& file);

[[noreturn]] void reject(uint64_t offset, std::string_view cause);

}  // namespace profmill::io::zip
