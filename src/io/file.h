#pragma once

#include <cerrno>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/input_stream.h"

namespace profmill::io {

/// As a path, this means standard input or standard output.
inline constexpr std::string_view standard_stream = "-";

/// How messages name an input.
inline std::string shown_input(const std::string& path) {
  return path == standard_stream ? "standard input" : path;
}

/// Owns a file descriptor; -1 is none.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

/// The system's words for why a call on `path` failed. Throws MachineFailure instead if the cause
/// is a lack of memory or of file descriptors.
std::string system_error_text(std::string_view path, int error = errno);

/// Opens a file, pipe or device as it is stored. Errors leave the path for the caller to add.
std::unique_ptr<Producer> open_producer(const std::string& path);

inline InputStream open_file(const std::string& path) {
  return InputStream(open_producer(path));
}

/// A whole small file. Errors name the path.
Buffer read_file(const std::string& path);

/// If these fail, errno says why.
bool write_all(const Descriptor& file, std::string_view bytes);
bool sync_to_disk(const Descriptor& file);

struct FolderEntry {
  std::string name;
  /// It is a folder, and no link to one; or the file system does not say what it is.
  bool may_be_folder = false;
};

/// The entries of a folder, in no order. Throws Error without the path.
std::vector<FolderEntry> list_folder(const std::string& path);

/// Whether there is a file or folder at `path`, after following links.
bool exists(const std::string& path);

/// A line of a list file, trimmed.
struct ListLine {
  size_t number = 0;
  std::string text;
};

/// The lines of a small text file, without blank ones and `#` comments. Errors name the path.
std::vector<ListLine> read_list(const std::string& path);

/// Throws if `start` is the start of UTF-16 text.
void refuse_utf16(std::string_view start);

}  // namespace profmill::io
