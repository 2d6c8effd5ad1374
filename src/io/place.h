// Where a path leads. Two paths can only be compared once their links are resolved: `out/a.txt`,
// `./out/../out/a.txt` and a link `latest` may all be one file, which need not exist yet.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace profmill::io {

/// A device and an inode.
using FileIdentity = std::pair<uint64_t, uint64_t>;

struct Place {
  enum class Type : uint8_t { missing, file, folder, other };

  /// Absolute, and without links, `.` or `..`.
  std::string real_path;
  Type type = Type::missing;
  /// For a missing file, the errno that says why.
  int error = 0;
  /// The path's last name is a symbolic link.
  bool is_link = false;
  /// The file has further names, which replacing this one would leave alone.
  bool has_hard_links = false;
  std::optional<FileIdentity> identity;
  uint64_t size = 0;

  /// Whether replacing one would replace the other. A bind mount gives a file two real paths.
  bool is_same_as(const Place& other) const {
    return real_path == other.real_path ||
           (identity && identity == other.identity && !has_hard_links);
  }

  /// Whether it lies somewhere below the folder.
  bool is_inside(const Place& folder) const;

  /// Whether the two are the same, or one is inside the other.
  bool overlaps(const Place& other) const {
    return is_same_as(other) || is_inside(other) || other.is_inside(*this);
  }
};

/// Resolves paths, each of their folders only once. Make a new one after folders have changed.
class PlaceFinder {
 public:
  Place find(std::string_view path);

 private:
  Place resolve(std::string_view path, int& links_left);
  const Place& resolve_folder(const std::string& path, int& links_left);

  std::unordered_map<std::string, Place> folders_;
};

/// Splits a path at its last slash, into the folder and the name within it.
std::pair<std::string_view, std::string_view> split_path(std::string_view path);

/// `folder/name`, or just one of them if the other is empty.
std::string join_path(std::string_view folder, std::string_view name);

}  // namespace profmill::io
