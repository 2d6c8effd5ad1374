#pragma once

#include <memory>
#include <string>

#include "io/input_stream.h"

namespace profmill::io {

/// Hashes a file while it is being read. The digest is then of the very bytes that the reader got,
/// even if the file is changed before or after.
class FileDigest {
 public:
  explicit FileDigest(const std::string& path);

  /// The file as it is stored. Can be called once. Errors leave the path for the caller to add.
  InputStream open() const;

  /// Hashes what has not been read yet. If the file could not be read, the result is the reason.
  std::string finish() const;

 private:
  class Tap;
  struct State;
  std::shared_ptr<State> state_;
};

inline std::string digest_of_file(const std::string& path) {
  return FileDigest(path).finish();
}

}  // namespace profmill::io
