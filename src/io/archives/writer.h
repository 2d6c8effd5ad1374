#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "io/scratch_file.h"
#include "io/sink.h"
#include "profmill/formats.h"

namespace profmill::io {

struct ArchiveType {
  bool is_zip = false;
  /// Around a tar file.
  Codec codec = Codec::none;
};

/// What a name such as `x.zip`, `x.tar.zst` or `x.tgz` stands for.
std::optional<ArchiveType> archive_type_of(std::string_view path);

/// The start of 1980, which is the earliest that a zip file can state.
inline constexpr int64_t member_time = 315'532'800;
inline constexpr unsigned member_mode = 0644;

/// A member that is ready to be written.
struct PackedMember {
  FileRange stored;
  // Only for a zip file.
  bool is_deflated = false;
  uint64_t plain_size = 0;
  uint32_t crc = 0;
};

using PackedMembers = std::map<std::string, PackedMember>;

/// Takes members in any order, and writes them in the order of their paths. They all get the same
/// time, owner and mode, so that the same members always give the same bytes.
class ArchiveWriter {
 public:
  /// Until they are written, the members are kept in a scratch file in the folder.
  ArchiveWriter(ArchiveType type, std::string folder) : type_(type), scratch_(std::move(folder)) {}

  /// Thread-safe. Throws Error if the path is taken.
  void add(const std::string& path, std::string_view bytes);

  /// Throws Error if one member's path is a folder of another's.
  void write(Sink& sink) const;

 private:
  ArchiveType type_;
  ScratchFile scratch_;
  std::mutex mutex_;
  PackedMembers members_;
};

void write_zip(const PackedMembers& members, Sink& sink);

}  // namespace profmill::io
