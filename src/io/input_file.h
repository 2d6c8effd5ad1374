#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/archive.h"
#include "io/codec.h"
#include "io/folder.h"

namespace profmill::io {

/// One input, wherever it lies: a file, a pipe or a member of an archive.
class InputFile {
 public:
  explicit InputFile(FoundFile found);

  /// A member's path is the archive's, a slash, and its own.
  const std::string& path() const { return found_.path; }
  const std::string& relative_path() const { return found_.relative_path; }
  const FoundFile& found() const { return found_; }
  bool is_member() const { return archive_ != nullptr; }

  /// Why it cannot be read, if that is known already.
  const std::string& error() const { return found_.error; }
  void set_error(std::string error) { found_.error = std::move(error); }

  /// A guess at its size after decompression.
  uint64_t plain_size() const { return plain_size_; }

  /// Looks at the start of the file, and returns its members if it is an archive. A failure becomes
  /// the file's error.
  std::optional<std::vector<InputFile>> expand(uint64_t max_member_size);

  /// A hash of the stored bytes; none for a pipe or a file that cannot be read.
  std::optional<std::string> digest() const;

  /// For the members of one archive, call `reserve` on all that will be read, and then `fetch` on
  /// those, one at a time and in their order. For other files these do nothing.
  void reserve();
  void fetch();

  /// Lets go of what `fetch` has read.
  void discard() { opened_.reset(); }

  /// Can be called once, after `fetch`. Throws Error without the path.
  Decoded open();

 private:
  InputFile(const std::string& archive_path, std::shared_ptr<Archive> archive, Member member);

  std::vector<InputFile> members_of(InputStream plain, std::function<InputStream()> reopen,
                                    uint64_t max_member_size) const;

  FoundFile found_;
  uint64_t plain_size_ = 0;
  std::shared_ptr<Archive> archive_;
  Member member_;
  /// A fetched member, or a pipe whose start has been read.
  std::unique_ptr<Decoded> opened_;
};

/// A hash of the bytes of a file; none if it cannot be read.
std::optional<std::string> digest_of_file(const std::string& path);

}  // namespace profmill::io
