#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "io/archive.h"
#include "io/codec.h"
#include "io/file_digest.h"
#include "io/folder.h"

namespace profmill::io {

/// An input whose turn has come. It points to its `FoundFile`.
class FetchedInput {
 public:
  /// Can be called once. Throws Error without the path.
  Decoded open(bool with_digest);

  /// After `open` with a digest: what `digest_of` would have said of the bytes that were read.
  std::string digest() const;

 private:
  friend class InputReader;
  explicit FetchedInput(const FoundFile& file) : file_(file), error_(file.error) {}

  const FoundFile& file_;
  std::string error_;
  /// At most one of these is set: for a member, a pipe whose start has been read, or a file.
  std::optional<Buffer> extracted_;
  std::optional<Decoded> started_;
  std::optional<FileDigest> digest_;
};

/// Holds what must stay open from the listing of inputs to their reading: archives and pipes.
class InputReader {
 public:
  /// Looks at the start of the file, and returns its members if it is an archive. A failure becomes
  /// the file's error. Thread-safe.
  std::optional<std::vector<FoundFile>> expand(FoundFile& file, uint64_t max_member_size);

  /// Call `reserve` on all inputs that will be read, and then `fetch` on those, one at a time. The
  /// members of an archive must come in their order.
  void reserve(const FoundFile& file);
  std::unique_ptr<FetchedInput> fetch(const FoundFile& file);

 private:
  struct Kept {
    std::unique_ptr<Archive> archive;
    std::optional<Decoded> pipe;
  };

  size_t keep(Kept kept);

  std::mutex mutex_;
  std::deque<Kept> kept_;
};

/// A hash of the input's stored bytes, or the reason why they cannot be read; empty for a pipe.
std::string digest_of(const FoundFile& file);

}  // namespace profmill::io
