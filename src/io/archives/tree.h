// An archive is a list of steps: write this file, make that link. Later steps can undo earlier
// ones, so only playing them all shows which files the archive holds:
//
//   file a (entry 0)
//   hard link b to a       b has the bytes of entry 0
//   file a (entry 2)       a has those of entry 2, and b keeps its own
//   symbolic link c to a   c leads to entry 2, whatever the order
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "io/archives/member.h"

namespace profmill::io {

struct ArchiveEntry {
  enum class Type : uint8_t { file, folder, symbolic_link, hard_link, other };

  /// As `member_path` spells it.
  std::string path;
  Type type = Type::file;
  /// Its place in the archive, from 0.
  size_t number = 0;
  uint64_t size = 0;
  /// What a link points to, as stored.
  std::string link;
};

/// Without a leading `/`, and without `.` or `..` where those can go.
std::string member_path(std::string_view stored);

/// The folder that an archive would unpack to.
class UnpackedTree {
 public:
  /// Throws if unpacking would fail, as when a file is to replace a folder that is not empty.
  void add(const ArchiveEntry& entry);

  /// What a walk of that folder would find, sorted by path. Throws if links multiply it too much.
  std::vector<Member> members() const;

 private:
  struct Node {
    ArchiveEntry::Type type = ArchiveEntry::Type::folder;
    size_t entry = 0;
    uint64_t size = 0;
    /// For a hard link, it is one whose target was missing.
    std::string link;

    Node* parent = nullptr;
    std::string_view name;
    std::map<std::string, Node*, std::less<>> children;
  };
  class Walk;

  static const Node* find(const Node& folder, std::string_view path, bool follows_last_link,
                          int& links_left);
  static const Node* follow(const Node& node, int& links_left);
  Node& child_of(Node& folder, std::string_view name);

  /// The first is the root.
  std::deque<Node> nodes_{1};
};

}  // namespace profmill::io
