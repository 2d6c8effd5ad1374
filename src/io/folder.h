#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/archives/member.h"
#include "io/file.h"
#include "io/place.h"

namespace profmill::io {

/// An input, wherever it lies: a file, a pipe or a member of an archive. `InputReader` reads it.
struct FoundFile {
  /// A member's path is the archive's, a slash, and its own.
  std::string path;
  /// The path within the folder or archive, or the file's own name.
  std::string relative_path;
  /// For a member, that of the archive.
  Place place;
  /// It was found through a symbolic link, to itself or to a folder above it.
  bool is_behind_link = false;
  /// As stored, and a guess at the size after decompression. Both are 0 for a pipe.
  uint64_t size = 0;
  uint64_t plain_size = 0;
  /// Why the file or folder cannot be read, if that is known already.
  std::string error;
  /// It may be a folder or an archive, whose files are then unknown.
  bool unlisted = false;
  /// It can be read only once.
  bool is_pipe = false;
  /// It is an archive, whose members have not taken its place yet.
  bool is_archive = false;
  std::optional<Member> member;
  /// The number under which the `InputReader` keeps its archive, or the start of its pipe.
  std::optional<size_t> handle;
  /// Set if the input is a folder that is read as a whole. Use `files` to get them: those that
  /// simply lie in the folder have only a relative path here, so that folders can share the list.
  std::shared_ptr<const std::vector<FoundFile>> contents;
  /// Its first plain bytes, once `InputReader` has looked into it.
  std::string start;

  std::vector<FoundFile> files() const;

  bool is_archive_or_member() const { return is_archive || member; }

  bool is_named_pipe() const {
    return is_pipe && path != standard_stream && !path.starts_with("/dev/") &&
           !path.starts_with("/proc/");
  }
};

/// Whether the file, or a folder above it, is profmill's own bookkeeping or macOS's, and so never
/// an input.
bool is_bookkeeping(std::string_view relative_path);

struct Listing {
  /// Both are sorted by path. The folders are those that were entered.
  std::vector<FoundFile> files;
  std::vector<FoundFile> folders;
};

/// The files under the folder `path`, which leads to `place`; or `path` itself, if it is no folder.
/// Symbolic links are followed.
/// If there is `take_subfolder`, it gets what lies in each folder directly within `path`, and the
/// result has only the rest.
Listing find_files(const std::string& path, const Place& place, PlaceFinder& places,
                   const std::function<void(Listing)>& take_subfolder = {});

/// Those of the files under `path` whose names end so. There are none if it is no folder.
std::vector<FoundFile> files_with_suffix(const std::string& path, std::string_view suffix);

/// One digest for the digests of several files, by their paths.
std::string digest_of_files(const std::map<std::string, std::string>& digests);
std::string digest_of_folder(const std::string& path, std::string_view suffix);

}  // namespace profmill::io
