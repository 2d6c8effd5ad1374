#pragma once

#include <cstdint>
#include <optional>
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

/// The system's words for the last call that failed on this thread.
std::string system_error_text();

/// Opens a file, pipe or device as it is stored. Errors leave the path for the caller to add.
InputStream open_file(const std::string& path);

/// A whole small file. Errors name the path.
Buffer read_file(const std::string& path);

/// On failure, errno says why.
bool write_all(const Descriptor& file, std::string_view bytes);

/// A device and an inode.
using FileIdentity = std::pair<uint64_t, uint64_t>;

/// None if there is no such file.
std::optional<FileIdentity> identity_of(const std::string& path);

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
