#include "io/archives/tree.h"

#include <algorithm>
#include <climits>

#include "io/folder.h"
#include "io/place.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::io {
namespace {

using Type = ArchiveEntry::Type;

/// As many as Linux follows in one path.
constexpr int most_links = 40;

}  // namespace

std::string member_path(std::string_view stored) {
  std::string path;
  while (!stored.empty()) {
    const std::string_view name = take_until(stored, "/");
    const auto [above, last] = split_path(path);
    if (name == ".." && !last.empty() && last != "..") {
      path.resize(above.size());
    } else if (!name.empty() && name != ".") {
      path.append(path.empty() ? "" : "/").append(name);
    }
  }
  return path;
}

/// Null if the path leads nowhere, or out of the archive.
const UnpackedTree::Node* UnpackedTree::find(const Node& folder, std::string_view path,
                                             bool follows_last_link, int& links_left) {
  const Node* node = &folder;
  while (node != nullptr && !path.empty()) {
    const std::string_view name = take_until(path, "/");
    if (node->type != Type::folder) return nullptr;
    if (name.empty() || name == ".") continue;
    // A member whose own path starts with `..` is filed under that name.
    const auto child = node->children.find(name);
    const Node* const otherwise = name == ".." ? node->parent : nullptr;
    node = child != node->children.end() ? child->second : otherwise;
    if (node != nullptr && (follows_last_link || !path.empty())) node = follow(*node, links_left);
  }
  return node;
}

const UnpackedTree::Node* UnpackedTree::follow(const Node& node, int& links_left) {
  if (node.type != Type::symbolic_link) return &node;
  if (--links_left < 0 || node.link.empty() || node.link.starts_with('/') ||
      node.link.size() >= PATH_MAX)
    return nullptr;
  return find(*node.parent, node.link, true, links_left);
}

UnpackedTree::Node& UnpackedTree::child_of(Node& folder, std::string_view name) {
  auto child = folder.children.lower_bound(name);
  if (child == folder.children.end() || child->first != name) {
    child = folder.children.emplace_hint(child, name, &nodes_.emplace_back());
    child->second->parent = &folder;
    child->second->name = child->first;
  }
  return *child->second;
}

void UnpackedTree::add(const ArchiveEntry& entry) {
  const auto refuse = [&](std::string_view cause) {
    fail("the archive does not unpack: the entry {} {}", quote(entry.path), cause);
  };
  if (entry.path.size() >= PATH_MAX) refuse("has too long a path");
  int links_left = most_links;
  Node made{.type = entry.type, .entry = entry.number, .size = entry.size, .link = entry.link};
  if (entry.type == Type::hard_link) {
    const Node* const target = find(nodes_.front(), member_path(entry.link), false, links_left);
    if (target != nullptr && target->type != Type::folder)
      made = {
          .type = target->type, .entry = target->entry, .size = target->size, .link = target->link};
  }

  Node* node = &nodes_.front();
  for (std::string_view rest = entry.path; !rest.empty();) {
    const Node* const folder = follow(*node, links_left);
    if (folder == nullptr || folder->type != Type::folder)
      return refuse("lies in no folder of the archive");
    node = &child_of(const_cast<Node&>(*folder), take_until(rest, "/"));
  }
  if (made.type != Type::folder && (entry.path.empty() || !node->children.empty()))
    refuse("would replace a folder");
  node->type = made.type;
  node->entry = made.entry;
  node->size = made.size;
  node->link = std::move(made.link);
}

/// Does what io/folder.cc does on disk.
class UnpackedTree::Walk {
 public:
  /// Links to folders can lead to each file by more paths than could ever be read.
  explicit Walk(size_t nodes) : visits_left_(100'000 + 100 * nodes) { members_.reserve(nodes); }

  std::vector<Member> run(const Node& root) && {
    visit_folder(root, "", false);
    if (!std::ranges::is_sorted(members_, {}, &Member::path))
      std::ranges::sort(members_, {}, &Member::path);
    return std::move(members_);
  }

 private:
  static std::string real_path_of(const Node& file) {
    std::string path(file.name);
    for (const Node* above = file.parent; above != nullptr; above = above->parent)
      path = join_path(above->name, path);
    return path;
  }

  void visit_folder(const Node& folder, const std::string& path, bool is_behind_link) {
    ancestors_.push_back(&folder);
    for (const auto& [name, child] : folder.children) {
      if (!is_bookkeeping(name))
        visit(*child, join_path(path, name), is_behind_link || child->type == Type::symbolic_link);
    }
    ancestors_.pop_back();
  }

  void visit(const Node& named, std::string path, bool is_behind_link) {
    if (visits_left_-- == 0 || path.size() >= PATH_MAX)
      fail("its symbolic links lead to the same files by too many paths");
    int links_left = most_links;
    const Node* const node = follow(named, links_left);
    const bool is_folder = node != nullptr && node->type == Type::folder;
    if (is_folder && std::ranges::count(ancestors_, node) == 0)
      return visit_folder(*node, path, is_behind_link);

    Member& member = members_.emplace_back(Member{.path = std::move(path), .unlisted = is_folder});
    if (is_folder) {
      member.error = "symbolic links form a loop here";
    } else if (node == nullptr || node->type == Type::hard_link) {
      member.error =
          fmt::format("it links to {}, which is no file of the archive", quote(named.link));
    } else if (node->type == Type::other) {
      member.error = "it is not a regular file";
    } else {
      member.entry = node->entry;
      member.size = node->size;
      if (is_behind_link) member.target = real_path_of(*node);
    }
  }

  size_t visits_left_;
  std::vector<const Node*> ancestors_;
  std::vector<Member> members_;
};

std::vector<Member> UnpackedTree::members() const {
  return Walk(nodes_.size()).run(nodes_.front());
}

}  // namespace profmill::io
