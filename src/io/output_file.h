#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/file.h"
#include "io/sink.h"
#include "io/temporary_file.h"

namespace profmill::io {

/// A file that appears whole at `commit`, or not at all: until then the old one stays.
/// Standard output (`-`), pipes and devices cannot be replaced, and are written directly.
class OutputFile : public Sink {
 public:
  explicit OutputFile(std::string path);

  void write(std::string_view bytes) override;
  void write_header_last(size_t header_size, const WriteBody& write_body) override;
  void commit();

  /// Whether it is a file of its own, and no stream or device.
  bool is_regular() const { return temporary_.has_value(); }

 private:
  [[noreturn]] void fail_to(std::string_view action) const;

  std::string path_;
  std::optional<TemporaryFile> temporary_;
  Descriptor file_;
};

void create_parent_folders(const std::string& path);

/// Whether writing to `path` would show on a terminal.
bool is_terminal(const std::string& path);

}  // namespace profmill::io
