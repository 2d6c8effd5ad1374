#include "sample/tree_builder.h"

#include <algorithm>
#include <utility>

#include "util/counts.h"

namespace profmill::sample {

Measure measure_of(std::span<const Entry> tree) {
  Measure measure{.samples = tree.front().count};
  for (const Entry& entry : tree) {
    if (entry.kind() != Kind::target) [[likely]]
      continue;
    ++measure.call_targets;
    measure.calls = saturating_add(measure.calls, entry.count);
  }
  return measure;
}

void TreeBuilder::add_subtree(const Entry& subtree) {
  add(subtree);
  entries_.insert(entries_.end(), &subtree + 1, &subtree + subtree.size());
}

Tree TreeBuilder::finish(Account& account) {
  check_tree_size(entries_.size());
  while (!open_.empty()) close();
  account.incidents.add(std::exchange(incidents_, {}));
  account.set_measure(measure_of(entries_));
  Tree tree = entries_;  // a copy has no slack, and the builder keeps its warm buffer
  entries_.clear();
  return tree;
}

/// The parent's subtree ends the array, so it is free to shrink as repeats are added up.
void TreeBuilder::sort_children(size_t parent) {
  check_tree_size(entries_.size());
  unsorted_.assign(entries_.begin() + static_cast<std::ptrdiff_t>(parent) + 1, entries_.end());
  entries_.resize(parent + 1);
  order_.clear();
  for (const Entry& child : Siblings(unsorted_.data(), unsorted_.data() + unsorted_.size())) {
    order_.push_back(&child);
  }
  std::ranges::sort(order_, [&](const Entry* a, const Entry* b) {
    return same_key(*a, *b) ? a < b : precedes(*a, *b, names_);
  });

  size_t last = parent;
  for (const Entry* child : order_) {
    if (last != parent && same_key(entries_[last], *child)) {
      merger_.add(entries_, last, *child, incidents_);
    } else {
      last = entries_.size();
      entries_.insert(entries_.end(), child, child + child->size());
    }
  }
}

}  // namespace profmill::sample
