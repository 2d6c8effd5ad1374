#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

#include "sample/model/profile.h"
#include "sample/model/tree_builder.h"

namespace profmill::sample {

/// Builds functions for a reader whose entries state their depth and spell their names out. The
/// work is done in short passes over many entries, which hardly branch.
class TreeQueue {
 public:
  explicit TreeQueue(NameTable& names) : names_(names), builder_(names) {}

  /// Starts a function, whose root is to be pushed next. The reference lasts until the next start.
  Function& start_function();

  /// `depth` is 0 for the root, and at most one more than that of the entry before. `name` must
  /// live as long as the queue.
  [[gnu::always_inline]] void push(size_t depth, Entry entry, std::string_view name = {}) {
    entry.set_size(depth + 1);
    const size_t waiting = waiting_;
    texts_[waiting] = name;
    places_[waiting] = entries_.size();
    entries_.push_back(entry);
    waiting_ = waiting + (name.empty() ? 0 : 1);
    if (waiting_ == names_at_once) [[unlikely]]
      intern_names();
  }

  std::vector<Function> finish() &&;

 private:
  static constexpr size_t names_at_once = 256;

  /// Stands for the sibling after the last.
  static inline const Entry after_all{EntryKind::attributes, {~0U, ~0U}, {}, 0};

  struct Level {
    const Entry* next_sibling = &after_all;
    size_t entries = 0;
  };

  void intern_names();
  void build_functions();
  void build(std::span<Entry> entries, Function& function);
  void find_subtrees(std::span<Entry> entries);
  void rebuild(const Entry& entry);

  NameTable& names_;

  TreeBuilder builder_;
  std::vector<Function> functions_;
  /// Of the functions that have no tree yet. An entry has its depth in place of its descendants.
  Tree entries_;
  std::vector<size_t> starts_;
  /// The names that are still to be interned, and the places of their entries.
  std::array<std::string_view, names_at_once> texts_;
  std::array<size_t, names_at_once> places_{};
  size_t waiting_ = 0;
  std::vector<Level> levels_;
  /// The entries that do not precede their next sibling, last first.
  std::vector<const Entry*> misplaced_;
};

}  // namespace profmill::sample
