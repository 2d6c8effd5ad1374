#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "ledger/account.h"
#include "sample/model/tree.h"

namespace profmill::sample {

/// How checksums and attributes are reconciled when two trees are added.
enum class MergeRule : uint8_t {
  /// Separate inputs. The first one's attributes stay, and once a function has a checksum, any
  /// other, or none, is a conflict.
  inputs,
  /// Pieces of one profile. Each may supply metadata that the other lacks.
  pieces,
};

/// Adds trees in place. Counts are added in one pass, which notes the subtrees that are new; a
/// second pass makes room for all of them at once.
class TreeMerger {
 public:
  TreeMerger(const NameTable& names, MergeRule rule) : names_(names), rule_(rule) {}

  /// Adds the subtree `from` to the one at `root`, which must end `tree`. A function with a
  /// conflicting checksum is left out; if that is `from` itself, the result is false.
  bool add(Tree& tree, size_t root, const Entry& from, Incidents& incidents);

  /// How many call targets the last `add` that succeeded has inserted.
  uint64_t new_targets() const;

  /// Saves looking for conflicts, for a caller who knows that there are no checksums.
  void expect_checksums(bool any) { has_checksums_ = any; }
  bool expects_checksums() const { return has_checksums_; }

 private:
  struct Insertion {
    const Entry* before;
    const Entry* subtree;
  };

  bool conflicts(const Entry& into, const Entry& from);

  size_t add_entry(Entry& into, const Entry& from);
  void insert_subtrees(Tree& tree, size_t growth);

  const NameTable& names_;
  MergeRule rule_;
  bool has_checksums_ = true;
  Incidents incidents_;
  std::vector<Insertion> insertions_;
};

Measure measure_of(std::span<const Entry> tree);

/// Throws if a tree of this many entries cannot be stored.
void check_tree_size(size_t entries);

}  // namespace profmill::sample
