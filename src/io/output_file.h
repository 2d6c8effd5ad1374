#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>
#include <string_view>

#include "io/file.h"
#include "io/sink.h"
#include "io/temporary_file.h"
#include "profmill/error.h"

namespace profmill::io {

/// The reader of a pipe has gone, as `head` does once it has seen enough.
class ClosedPipe : public Error {
 public:
  using Error::Error;
};

/// A file that appears whole at `commit`, or not at all: until then the old one stays.
///
/// The bytes go to a temporary file, which is then renamed. Two kinds of path cannot take that.
/// Standard output (`-`), pipes and devices are written directly. A file that can be written but
/// not replaced, because it is a mount point or its folder is read-only, is overwritten at
/// `commit`.
class OutputFile : public Sink {
 public:
  explicit OutputFile(std::string path);

  void write(std::string_view bytes) override;
  void write_header_last(size_t header_size, const WriteBody& write_body) override;

  /// Whether it is a file of its own, and no stream or device.
  bool is_regular() const { return is_regular_; }

  /// Makes `is_marked_as_output` true of the file, if its file system has extended attributes.
  void mark_as_output();

  /// For a regular file, the `digest_of_file` that it will have.
  std::string digest() const;

  /// Ends the writing. A file that will replace another is synced to the disk, so that a crash
  /// cannot leave less than one of the two.
  void finish();

  /// Finishes the file, if that is still to do, and puts it in place.
  void commit();

 private:
  void create_temporary();
  bool can_overwrite(int why_not_replaced) const;
  void overwrite();
  void for_each_piece(const std::function<void(std::string_view)>& visit) const;
  [[noreturn]] void fail_to(std::string_view action) const;

  std::string path_;
  bool is_regular_ = false;
  bool replaces_ = false;
  bool is_finished_ = false;
  /// None for a stream, and in a read-only folder, where `file_` is in memory.
  std::optional<TemporaryFile> temporary_;
  Descriptor file_;
};

/// For a file that is to replace the `old` one.
void take_owner_and_mode(const Descriptor& file, const struct stat& old);

void mark_as_output(const Descriptor& file);

/// Whether an output that was marked is this file.
bool is_marked_as_output(const std::string& path);
bool can_be_marked(const std::string& path);

void create_parent_folders(const std::string& path);

/// The open descriptor that `path` names, such as 1 for `-` or `/dev/stdout`.
std::optional<int> descriptor_named(std::string_view path);

/// Whether writing to `path` would show on a terminal.
bool is_terminal(const std::string& path);

}  // namespace profmill::io
