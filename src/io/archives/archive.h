// A tar or zip archive stands for the folder that it would unpack to, or is refused whole. Neither
// is known before its last byte has been read, so there are two ways to read one:
//
//   stream   hands out each file as it comes. The members are known afterwards, and the caller must
//            then check that they are what it took them for.
//   list     reads and checks everything first. Any member can then be fetched.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/archives/member.h"
#include "io/file_range.h"
#include "io/scratch_file.h"

namespace profmill::io {

/// How many bytes `is_archive` needs.
inline constexpr size_t tar_block_size = 512;

bool is_tar(std::string_view start);
bool is_zip(std::string_view start);

inline bool is_archive(std::string_view start) {
  return is_zip(start) || is_tar(start);
}

/// One pass over the files of an archive. Each call throws if the archive is damaged.
class ArchiveStream {
 public:
  struct Contents {
    InputStream bytes;
    /// They are too many to hold, and can only be read until the next file is asked for.
    bool is_borrowed = false;
  };

  virtual ~ArchiveStream() = default;

  /// The next regular file, which a later entry may yet replace; none after the last.
  virtual std::optional<Member> next_file() = 0;

  /// Those of the last file. Can be called once.
  virtual Contents contents() = 0;

  /// Call after the last file.
  virtual std::vector<Member> members() = 0;

  /// How many bytes of the archive, as it is stored, have been dealt with.
  virtual uint64_t progress() const = 0;

  /// Call for a file whose contents were not read to their end, in case the archive is to blame.
  /// Thread-safe.
  virtual void check(const Member& /*file*/) const {}
};

/// One call at a time, unless it says otherwise. Errors leave the path for the caller to add.
class Archive {
 public:
  using IsWanted = std::function<bool(const Member&)>;

  virtual ~Archive() = default;

  virtual std::unique_ptr<ArchiveStream> stream() = 0;

  /// Returns the members, sorted by path. If fetching is likely, those that are wanted may be kept
  /// in a scratch file, so that they need not be decompressed again.
  virtual std::vector<Member> list(const IsWanted& is_wanted, bool is_fetching_likely) = 0;

  // After `list`:

  /// A hash of a wanted member's bytes. Thread-safe.
  virtual const std::string& digest_of(const Member& member) const = 0;

  /// Whether to reach the member, the archive must be read again from its start.
  virtual bool needs_rereading(const Member& /*member*/) const { return false; }

  /// Call `reserve` for all members that will be read, and then `fetch` in the same order.
  virtual void reserve(const Member& /*member*/) {}
  virtual InputStream fetch(const Member& member) = 0;
};

/// The file may be compressed.
std::unique_ptr<Archive> open_tar(ReopenedFile file, ScratchFile& scratch);
std::unique_ptr<Archive> open_zip(ReopenedFile file);

}  // namespace profmill::io
