#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "sample/tree_builder.h"

namespace profmill::sample {

/// Stands before a builder, for a reader whose entries spell their names out. It holds a few back
/// so that their names are interned together, which halves the cost of that.
class TreeQueue {
 public:
  explicit TreeQueue(NameTable& names) : names_(names), builder_(names) {}

  /// Adds a child to the open entry at `depth`, from 1, and closes the deeper ones; 0 starts a
  /// tree. With `opens`, the entry may get children itself. `name` must live until `finish`.
  void push(size_t depth, const Entry& entry, bool opens, std::string_view name = {}) {
    items_[size_++] = {entry, depth, opens};
    if (is_named(entry.kind)) texts_[named_++] = name;
    if (size_ == capacity) flush();
  }

  Tree finish(Account& account) {
    flush();
    return builder_.finish(account);
  }

 private:
  static constexpr size_t capacity = 64;

  struct Item {
    Entry entry;
    size_t depth = 0;
    bool opens = false;
  };

  void flush() {
    std::array<NameId, capacity> ids;  // NOLINT(*-member-init): only those that are set are read
    names_.intern_all(std::span(texts_).first(named_), ids);
    const NameId* id = ids.data();
    for (auto& [entry, depth, opens] : std::span(items_).first(size_)) {
      if (is_named(entry.kind)) entry.name = *id++;
      while (builder_.depth() > depth) builder_.close();
      opens ? builder_.open(entry) : builder_.add(entry);
    }
    size_ = named_ = 0;
  }

  NameTable& names_;
  TreeBuilder builder_;
  std::array<Item, capacity> items_;
  std::array<std::string_view, capacity> texts_;
  size_t size_ = 0;
  size_t named_ = 0;
};

}  // namespace profmill::sample
