#include "sample/model/tree_builder.h"

#include <algorithm>
#include <utility>

#include <boost/sort/pdqsort/pdqsort.hpp>

#include "util/memory.h"

namespace profmill::sample {

void TreeBuilder::add_subtree(const Entry& subtree) {
  add(subtree);
  entries_.insert(entries_.end(), &subtree + 1, &subtree + subtree.size());
}

Tree TreeBuilder::finish(Account& account) {
  check_tree_size(entries_.size());
  while (!open_.empty()) close();
  if (incidents_.conflicts.records > 0)
    account.drop_inlinees(incidents_.conflicts.samples, entries_.front().count);
  account.incidents.add(std::exchange(incidents_, {}));
  account.set_measure(account.without_unbacked(measure_of(entries_)));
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
    order_.push_back({site_of(child), &child});
  }
  boost::sort::pdqsort_branchless(
      order_.begin(), order_.end(), [&](const Child& a, const Child& b) {
        if (a.site != b.site) [[likely]]
          return a.site < b.site;
        return a.entry->name == b.entry->name ? a.entry < b.entry
                                              : names_.less(a.entry->name, b.entry->name);
      });

  size_t last = parent;
  for (size_t i = 0; i < order_.size(); ++i) {
    prefetch(order_[std::min(i + 16, order_.size() - 1)].entry, sizeof(Entry));
    const Entry* const child = order_[i].entry;
    if (last != parent && same_key(entries_[last], *child)) {
      merger_.add(entries_, last, *child, incidents_);
    } else {
      last = entries_.size();
      entries_.insert(entries_.end(), child, child + child->size());
    }
  }
}

}  // namespace profmill::sample
