#pragma once

#include <filesystem>
#include <shared_mutex>
#include <string>

#include "io/file.h"

namespace profmill::io {

/// A hidden file beside its target, which is removed unless it replaces the target.
///
/// Its name follows from the target's, and its owner holds a lock on it. So one that a killed
/// process left behind is found and recognised by the next that writes the same target.
class TemporaryFile {
 public:
  /// On failure the descriptor is -1, and errno says why.
  explicit TemporaryFile(std::filesystem::path target);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  int descriptor() const { return file_.get(); }

  /// The path for a temporary folder that is removed with the file. It is not created.
  std::string folder();

  /// On failure, errno says why.
  bool replace_target();

 private:
  std::filesystem::path target_;
  std::string path_;
  Descriptor file_;
  bool has_folder_ = false;
};

/// Removes the temporary files under `folder` whose owners have died.
void remove_abandoned_temporaries(const std::string& folder);

/// Removes this process's temporary files, and blocks any thread that would make or rename another.
/// For a process that is about to die of a signal.
void abandon_temporaries();

/// Makes `abandon_temporaries` wait for as long as the result is held.
std::shared_lock<std::shared_mutex> delay_abandoning();

}  // namespace profmill::io
