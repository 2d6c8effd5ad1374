#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "io/temporary_file.h"

namespace profmill::io {

/// Files that appear in a folder together, at `commit`. The folder's other files stay.
///
/// They are written to a temporary folder first. That becomes the folder if there is none yet.
/// Otherwise they are renamed one by one, and if one fails, the old ones are put back.
class OutputFolder {
 public:
  /// See `OutputFile::mark_as_output`.
  OutputFolder(std::string path, bool marks_files);

  const std::string& path() const { return path_; }

  /// Thread-safe.
  void add(const std::string& relative_path, std::string_view bytes);

  /// The `digest_of_folder` that the files will have.
  std::string digest() const;

  void commit();

 private:
  void move_files();

  std::string path_;
  bool marks_files_;
  bool exists_;
  std::optional<TemporaryFile> temporary_;
  /// Where the new files wait, and where the old ones have a second name during `commit`.
  std::string new_files_;
  std::string old_files_;
  std::mutex mutex_;
  std::map<std::string, std::string> digests_;
};

}  // namespace profmill::io
