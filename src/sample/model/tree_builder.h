#pragma once

#include <cstddef>
#include <vector>

#include "ledger/account.h"
#include "sample/model/tree.h"
#include "sample/model/tree_merger.h"

namespace profmill::sample {

/// Builds trees from entries in pre-order. Siblings may come in any order, and repeats add up.
class TreeBuilder {
 public:
  explicit TreeBuilder(const NameTable& names) : names_(names), merger_(names, MergeRule::pieces) {}

  /// The number of open entries: 1 directly inside the root.
  size_t depth() const { return open_.size(); }

  /// Adds a childless entry to the innermost open one.
  [[gnu::always_inline]] void add(const Entry& entry) {
    Level& level = open_.back();
    if (level.last_child != 0 && !precedes(entries_[level.last_child], entry, names_)) {
      level.in_order = false;
    }
    level.last_child = entries_.size();
    entries_.push_back(entry);
  }

  /// Adds an entry, or the root, whose children follow until `close`.
  [[gnu::always_inline]] void open(const Entry& entry) {
    if (open_.empty()) {
      entries_.push_back(entry);
    } else {
      add(entry);
    }
    open_.push_back({.entry = entries_.size() - 1});
  }

  void close() {
    const Level level = open_.back();
    open_.pop_back();
    if (!level.in_order) [[unlikely]]
      sort_children(level.entry);
    entries_[level.entry].set_size(entries_.size() - level.entry);
  }

  /// Adds a copy of a whole subtree.
  void add_subtree(const Entry& subtree);

  /// The innermost open entry. Its count may be changed.
  Entry& current() { return entries_[open_.back().entry]; }

  /// Closes what is open and returns the tree, which it measures while that is cheap. The builder
  /// can then start another.
  Tree finish(Account& account);

 private:
  struct Level {
    size_t entry = 0;
    size_t last_child = 0;
    bool in_order = true;
  };

  /// With a copy of its site, so that sorting seldom has to visit it.
  struct Child {
    Uint128 site;
    const Entry* entry;
  };

  void sort_children(size_t parent);

  const NameTable& names_;
  TreeMerger merger_;
  Tree entries_;
  std::vector<Level> open_;
  Incidents incidents_;
  Tree unsorted_;
  std::vector<Child> order_;
};

}  // namespace profmill::sample
