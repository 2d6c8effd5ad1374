// tar and zip archives. libarchive reads only the container: its own decoders ignore checksums.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/input_stream.h"

namespace profmill::io {

/// How many bytes `is_archive` needs.
inline constexpr size_t tar_block_size = 512;

bool is_archive(std::string_view start);

struct Member {
  /// Without a leading `/` or `./`, but perhaps with `..`.
  std::string path;
  /// The number of the entry that holds its bytes; for a link, that of its target.
  size_t entry = 0;
  uint64_t size = 0;
  std::string digest;
  std::string error;
  /// For a symbolic link, the path of the member that it leads to.
  std::string target;
};

class ArchiveReader;

/// An archive is read twice. The first pass lists and checks it, so that a damaged one adds
/// nothing; the second hands out the members that were chosen.
class Archive {
 public:
  /// `reopen` gives the plain bytes for the second pass.
  explicit Archive(std::function<InputStream()> reopen);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive();

  /// The files, by rising entry. Throws if any part of the archive is cut short or damaged.
  static std::vector<Member> list(InputStream plain, uint64_t max_member_size);

  /// Announces a call of `extract`.
  void reserve(const Member& member) { ++reservations_[member.entry]; }

  /// Call by rising entry. Throws if the member is no longer what was listed.
  Buffer extract(const Member& member);

 private:
  std::function<InputStream()> reopen_;
  std::unique_ptr<ArchiveReader> reader_;
  std::map<size_t, size_t> reservations_;
  /// The bytes of the current entry, which links may ask for again.
  Buffer current_;
};

}  // namespace profmill::io
