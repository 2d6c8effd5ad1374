#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>

namespace profmill::perf {

/// A file in memory. Equal ones are stored once, whichever processes have them.
struct Mapping {
  std::string path;
  uint64_t start = 0;
  uint64_t file_offset = 0;
  bool in_kernel = false;
  bool is_jit = false;
  /// Where the record itself carries one.
  std::string build_id;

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

  std::set<Mapping> mappings_;
  Space kernel_;
  std::unordered_map<uint32_t, Member> threads_;
  std::unordered_map<uint32_t, uint32_t> parents_;
};

}  // namespace profmill::perf
