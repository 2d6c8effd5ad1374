#include "sample/model/tree_queue.h"

#include <ranges>
#include <utility>

namespace profmill::sample {
namespace {

/// Entries that fit in the second-level cache beside their text.
constexpr size_t cache_sized = 4096;

}  // namespace

Function& TreeQueue::start_function() {
  if (entries_.size() >= cache_sized) build_functions();
  starts_.push_back(entries_.size());
  return functions_.emplace_back();
}

std::vector<Function> TreeQueue::finish() && {
  build_functions();
  return std::move(functions_);
}

void TreeQueue::intern_names() {
  std::array<NameId, names_at_once> ids;
  names_.intern_all(std::span(texts_).first(waiting_), ids);
  for (size_t i = 0; i < waiting_; ++i) entries_[places_[i]].name = ids[i];
  waiting_ = 0;
}

void TreeQueue::build_functions() {
  intern_names();
  const std::span<Function> functions = std::span(functions_).last(starts_.size());
  starts_.push_back(entries_.size());
  for (size_t i = 0; i < functions.size(); ++i)
    build(std::span(entries_).subspan(starts_[i], starts_[i + 1] - starts_[i]), functions[i]);
  entries_.clear();
  starts_.clear();
}

void TreeQueue::build(std::span<Entry> entries, Function& function) {
  check_tree_size(entries.size());
  find_subtrees(entries);
  if (misplaced_.empty()) {
    function.tree.assign(entries.begin(), entries.end());
    function.account.set_measure(measure_of(entries));
  } else {
    rebuild(entries.front());
    function.tree = builder_.finish(function.account);
  }
}

/// This walks the entries from last to first, so an entry comes after all its descendants. They are
/// the entries one level down that were met since its next sibling.
void TreeQueue::find_subtrees(std::span<Entry> entries) {
  for (Entry& entry : entries | std::views::reverse) {
    const size_t depth = entry.descendants();
    if (depth + 2 > levels_.size()) [[unlikely]]
      levels_.resize(depth + 2);
    Level& level = levels_[depth];
    entry.set_size(std::exchange(levels_[depth + 1], {}).entries + 1);
    level.entries += entry.size();
    const Entry& next = *std::exchange(level.next_sibling, &entry);
    if (site_of(entry) >= site_of(next) && !precedes(entry, next, names_)) [[unlikely]]
      misplaced_.push_back(&entry);
  }
  levels_.front() = {};
}

/// Only the parents of misplaced entries are sorted; all else is copied in runs.
void TreeQueue::rebuild(const Entry& entry) {
  if (!misplaced_.empty() && misplaced_.back() == &entry) misplaced_.pop_back();
  if (misplaced_.empty() || misplaced_.back() >= &entry + entry.size())
    return builder_.add_subtree(entry);
  builder_.open(entry);
  for (const Entry& child : children(entry)) rebuild(child);
  builder_.close();
}

}  // namespace profmill::sample
