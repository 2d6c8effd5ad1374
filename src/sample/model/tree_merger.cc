#include "sample/model/tree_merger.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "util/counts.h"
#include "util/fail.h"

namespace profmill::sample {

namespace {

/// Most small subtrees have the same shape in every input, and then a flat loop adds what lies
/// beneath them. Returns false, with nothing changed, if they differ or a count would saturate.
bool add_if_alike(Entry& into, const Entry& from) {
  constexpr size_t largest = 256;
  if (into.size() != from.size() || into.size() > largest) return false;
  const std::span<Entry> ours(&into + 1, into.descendants());
  const Entry* theirs = &from + 1;
  const auto is_alike = [](const Entry& a, const Entry& b) {
    return a.is_twin_of(b) &&
           (a.kind() < EntryKind::checksum ? a.count <= max_count - b.count : a.count == b.count);
  };
  if (!std::equal(ours.begin(), ours.end(), theirs, is_alike)) return false;
  for (Entry& entry : ours) {
    if (entry.kind() < EntryKind::checksum) entry.count += theirs->count;
    ++theirs;
  }
  return true;
}

}  // namespace

Measure measure_of(std::span<const Entry> tree) {
  Measure measure{.samples = tree.front().count};
  for (const Entry& entry : tree) {
    if (entry.kind() != EntryKind::target) [[likely]]
      continue;
    ++measure.call_targets;
    measure.calls = saturating_add(measure.calls, entry.count);
  }
  return measure;
}

void check_tree_size(size_t entries) {
  if (entries > max_tree_size) fail("a function is over the limit of {} records", max_tree_size);
}

bool TreeMerger::add(Tree& tree, size_t root, const Entry& from, Incidents& incidents) {
  const bool accepted = !conflicts(tree[root], from);
  if (accepted) {
    insertions_.clear();
    const size_t growth = add_entry(tree[root], from);
    if (growth > 0) insert_subtrees(tree, growth);
  }
  incidents.add(std::exchange(incidents_, {}));
  return accepted;
}

uint64_t TreeMerger::new_targets() const {
  uint64_t targets = 0;
  for (const auto& [before, subtree] : insertions_)
    targets += measure_of({subtree, subtree->size()}).call_targets;
  return targets;
}

bool TreeMerger::conflicts(const Entry& into, const Entry& from) {
  if (!has_checksums_ || into.kind() != EntryKind::function) return false;
  const uint64_t ours = metadata(into, EntryKind::checksum);
  if (ours == 0) return false;
  const uint64_t theirs = metadata(from, EntryKind::checksum);
  if (theirs == ours || (theirs == 0 && rule_ == MergeRule::pieces)) return false;
  incidents_.add_conflict(from.count);
  return true;
}

/// Returns the number of entries that are to be inserted beneath `into`.
size_t TreeMerger::add_entry(Entry& into, const Entry& from) {
  if (into.kind() >= EntryKind::checksum) return 0;
  into.count = saturating_add(into.count, from.count, incidents_.saturated);

  if (add_if_alike(into, from)) return 0;
  size_t growth = 0;
  Entry* ours = &into + 1;
  const Entry* const end = &into + into.size();
  for (const Entry& theirs : children(from)) {
    while (ours != end && precedes(*ours, theirs, names_)) ours += ours->size();
    if (ours != end && same_key(*ours, theirs)) {
      Entry& match = *std::exchange(ours, ours + ours->size());
      if (theirs.kind() == EntryKind::line && theirs.descendants() == 0) {  // by far the commonest
        match.count = saturating_add(match.count, theirs.count, incidents_.saturated);
      } else if (!conflicts(match, theirs)) {
        growth += add_entry(match, theirs);
      }
    } else if (theirs.kind() != EntryKind::attributes || rule_ == MergeRule::pieces) {
      incidents_.order_matters |=
          theirs.kind() == EntryKind::checksum && rule_ == MergeRule::inputs;
      insertions_.push_back({ours, &theirs});
      growth += theirs.size();
    }
  }
  if (growth > 0) into.set_size(into.size() + growth);
  return growth;
}

void TreeMerger::insert_subtrees(Tree& tree, size_t growth) {
  const size_t size = tree.size() + growth;
  check_tree_size(size);
  const Entry* const old_begin = tree.data();
  const Entry* old_end = old_begin + tree.size();

  // Growing by a quarter, not doubling, keeps the slack small in a result of many functions.
  Tree old;
  if (size > tree.capacity()) {
    old.swap(tree);
    tree.reserve(size + size / 4);
  }
  tree.resize(size);

  Entry* free_end = tree.data() + size;
  for (const auto& [before, subtree] : insertions_ | std::views::reverse) {
    free_end = std::copy_backward(before, std::exchange(old_end, before), free_end);
    free_end = std::copy_backward(subtree, subtree + subtree->size(), free_end);
  }
  if (!old.empty()) std::copy(old_begin, old_end, tree.data());
}

}  // namespace profmill::sample
