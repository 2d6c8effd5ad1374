#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

namespace profmill::perf {

/// The kernel's mapping has this name, and then that of the symbol whose address is its offset.
inline constexpr std::string_view kernel_name = "[kernel.kallsyms]";

/// A file in memory. Equal ones are stored once, whichever processes have them.
struct Mapping {
  std::string path;
  uint64_t start = 0;
  uint64_t file_offset = 0;
  bool in_kernel = false;
  bool is_jit = false;
  /// Where the record itself carries one.
  std::string build_id;

  bool is_kernel_itself() const { return in_kernel && path.starts_with(kernel_name); }
  /// No file is behind it, so only its process knows what it holds.
  bool is_anonymous() const {
    return path.starts_with("//anon") || path.starts_with("[anon") || path.starts_with("/memfd:") ||
           path.starts_with("/dev/zero") || path == "[heap]";
  }

  auto operator<=>(const Mapping&) const = default;
};

struct Thread {
  uint32_t pid = 0;
  uint32_t tid = 0;
};

/// Follows what is mapped where, as processes map files, fork and exit.
class Processes {
 public:
  /// A mapping replaces whatever it overlaps.
  void map(Thread thread, const Mapping& mapping, uint64_t size);
  void see(Thread thread) { space_of(thread); }
  void fork(Thread child, Thread parent);
  void exit(Thread thread) { threads_.erase(thread.tid); }

  /// Null if nothing is mapped there. A mapping lives as long as this object.
  const Mapping* find(Thread thread, bool in_kernel, uint64_t address);

  /// Addresses that all belong to one mapping, or to none.
  struct Stretch {
    uint64_t start = 0;
    uint64_t end = 0;
    const Mapping* mapping = nullptr;
  };

  /// Looks in the process and then in the kernel, since one branch stack can hold both.
  Stretch stretch_at(Thread thread, uint64_t address);

  bool has_maps(uint32_t pid) { return !space_of({pid, pid}).empty(); }

  /// Rises whenever an answer of `stretch_at` may have changed.
  uint64_t changes() const { return changes_; }

  /// Stores a mapping that belongs to no process.
  const Mapping* keep(Mapping mapping) { return &*mappings_.insert(std::move(mapping)).first; }

  /// The process that each was forked from.
  const std::unordered_map<uint32_t, uint32_t>& parents() const { return parents_; }

 private:
  struct Range {
    uint64_t end = 0;
    const Mapping* mapping = nullptr;
  };
  /// By start.
  using Space = std::map<uint64_t, Range>;

  struct Member {
    uint32_t pid = 0;
    std::shared_ptr<Space> space;
  };

  Space& space_of(Thread thread);
  void insert(Space& space, uint64_t start, Range range);

  uint64_t changes_ = 0;
  std::set<Mapping> mappings_;
  Space kernel_;
  std::unordered_map<uint32_t, Member> threads_;
  std::unordered_map<uint32_t, uint32_t> parents_;
};

}  // namespace profmill::perf
