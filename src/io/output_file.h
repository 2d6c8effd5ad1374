#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "io/file.h"
#include "io/sink.h"

namespace profmill::io {

/// A file that appears whole at `commit`, or not at all: until then the old one stays.
/// Standard output (`-`), pipes and devices cannot be replaced, and are written directly.
class OutputFile : public Sink {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() override;

  void write(std::string_view bytes) override;
  void commit();

  /// Whether it is a file of its own, and no stream or device.
  bool is_regular() const { return !target_.empty(); }

 private:
  void create_temporary();
  [[noreturn]] void fail_to(std::string_view action) const;

  std::string path_;
  std::filesystem::path target_;
  std::string temporary_;
  Descriptor file_;
};

/// Removes the temporary files of all outputs, and blocks any thread that would make or commit
/// another. For a process that is about to die of a signal.
void abandon_outputs();

/// Whether writing to `path` would show on a terminal.
bool is_terminal(const std::string& path);

}  // namespace profmill::io
