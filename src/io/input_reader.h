#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/archives/archive.h"
#include "io/codec.h"
#include "io/file_digest.h"
#include "io/folder.h"

namespace profmill::io {

/// An input whose turn has come. It points to its `FoundFile`.
class FetchedInput {
 public:
  explicit FetchedInput(const FoundFile& file);

  /// Can be called once. Throws Error without the path.
  Decoded open(bool with_digest);

  /// After `open` with a digest: what `InputReader::digest_of` would have said of the bytes that
  /// were read.
  std::string digest() const;

 private:
  friend class InputReader;

  FolderInput open_folder(bool with_digest);

  const FoundFile& file_;
  std::string error_;
  /// At most one of these is set: for a member, a pipe whose start has been read, or a file.
  std::optional<InputStream> member_;
  std::optional<Decoded> started_;
  std::optional<FileDigest> file_digest_;
  /// For a member, and for a file of a folder once it has been read.
  std::string known_digest_;
  /// For a folder.
  std::vector<FoundFile> found_ = file_.files();
  std::vector<std::unique_ptr<FetchedInput>> files_;
};

/// Decompresses a member of an archive. Throws Error if it is an archive too.
Decoded decode_member(InputStream stored);

/// Holds what must stay open from the listing of inputs to their reading: archives and pipes.
class InputReader {
 public:
  using FileTest = std::function<bool(const FoundFile&)>;

  /// A larger member has an error.
  explicit InputReader(uint64_t max_member_size) : max_member_size_(max_member_size) {}

  /// Looks at the start of the file, to guess its plain size and to see whether it is an archive. A
  /// failure becomes the file's error. Thread-safe.
  void look_into(FoundFile& file);

  FoundFile member_of(const FoundFile& archive, Member member) const;

  /// The first way to learn an archive's members: read a stream of it, and note what that found.
  std::unique_ptr<ArchiveStream> stream(const FoundFile& archive);
  void note_members(const FoundFile& archive, std::vector<Member> members);

  /// The second way, which also lets them be fetched. Reads the archives side by side. The first
  /// test is of a member, and the second of an archive; see `Archive::list`.
  void list(std::span<const FoundFile* const> archives, const FileTest& is_wanted,
            const FileTest& is_fetching_likely);

  bool knows_members(const FoundFile& archive) const;

  /// None if they are not known yet. If the archive is damaged or empty, it gets the error.
  std::span<const Member> members_of(FoundFile& archive) const;

  /// Inputs are cheapest to fetch if this rises. It is the same for all that can come in any order.
  std::pair<size_t, size_t> rereading_order(const FoundFile& file) const;

  /// Call `reserve` on all inputs that will be read, and then `fetch` in the same order.
  void reserve(const FoundFile& file);
  std::unique_ptr<FetchedInput> fetch(const FoundFile& file);

  /// For a job that stops before it has fetched all: ends the decoding that has begun.
  void close() { kept_.clear(); }

  /// A hash of the input's stored bytes, or the reason why they cannot be read; empty for a pipe.
  /// Thread-safe.
  std::string digest_of(const FoundFile& file) const;

 private:
  struct Kept {
    std::unique_ptr<Archive> archive;
    std::optional<std::vector<Member>> members;
    /// Why the archive could not be listed.
    std::string error;
    std::optional<Decoded> pipe;
  };

  void keep_archive(FoundFile& file, bool is_zip, InputStream* to_copy);
  const Kept& kept_for(const FoundFile& file) const;
  Kept& kept_for(const FoundFile& file);

  uint64_t max_member_size_;
  /// For the members of compressed tar files.
  ScratchFile scratch_;
  std::mutex mutex_;
  std::deque<Kept> kept_;
  /// An archive that several paths lead to is listed once.
  std::map<std::string, size_t> handle_by_real_path_;
};

}  // namespace profmill::io
