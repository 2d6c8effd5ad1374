// Edits that keep a profile's trees sorted and its keys unique.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

#include "profmill/ledger.h"
#include "sample/model/profile.h"
#include "sample/model/tree_builder.h"
#include "util/parallel.h"

namespace profmill::sample {

/// Copies the children of `parent` into `builder`, each through `edit`.
template <class Edit>
void rewrite_children(const Entry& parent, TreeBuilder& builder, const Edit& edit) {
  for (const Entry& child : children(parent)) {
    Entry copy = child;
    copy.set_size(1);
    if (!edit(copy)) continue;
    if (child.descendants() == 0) {
      builder.add(copy);
    } else {
      builder.open(copy);
      rewrite_children(child, builder, edit);
      builder.close();
    }
  }
}

/// Gives a function the tree that was built, after counts have moved into it or out of it. Its
/// sources share the change now, before it is added to any other function.
inline void adopt_tree(Function& function, TreeBuilder& builder) {
  function.tree = builder.finish(function.account);
  function.account.settle(function.account.measure);
}

/// Replaces the tree of each function for which `affected(function)` holds. `build(function,
/// builder)` adds the children of the root, which is open.
template <class Affected, class Build>
void rebuild(Profile& profile, const Affected& affected, const Build& build) {
  for_each_range(profile.functions.size(), 32, [&](size_t begin, size_t end) {
    TreeBuilder builder(*profile.names);
    for (Function& function : std::span(profile.functions).subspan(begin, end - begin)) {
      if (!affected(function)) continue;
      builder.open(function.root());
      build(function, builder);
      function.tree = builder.finish(function.account);
    }
  });
}

/// Calls `edit(entry)` on every entry below the roots, in parallel and perhaps twice. It may change
/// the entry, or return false to remove it with all beneath it. Entries that then coincide add up.
template <class Edit>
void rewrite_entries(Profile& profile, const Edit& edit) {
  const auto changes = [&](const Entry& entry) {
    Entry copy = entry;
    return !edit(copy) || !same_key(copy, entry) || copy.count != entry.count;
  };
  rebuild(
      profile,
      [&](const Function& function) {
        return std::any_of(function.tree.begin() + 1, function.tree.end(), changes);
      },
      [&](const Function& function, TreeBuilder& builder) {
        rewrite_children(function.root(), builder, edit);
      });
}

/// Copies the children that are wanted into the open entry, and lowers its count by the samples of
/// the others, which it returns.
template <class Unwanted>
uint64_t copy_without(const Entry& parent, const Unwanted& is_unwanted, TreeBuilder& builder) {
  uint64_t removed = 0;
  for (const Entry& child : children(parent)) {
    if (is_unwanted(child)) {
      if (child.kind() == EntryKind::function || child.kind() == EntryKind::line)
        removed = saturating_add(removed, child.count);
      continue;
    }
    builder.open(child);
    removed = saturating_add(removed, copy_without(child, is_unwanted, builder));
    builder.close();
  }
  builder.current().count -= std::min(removed, builder.current().count);
  return removed;
}

/// Removes the entries that are unwanted, and lowers the totals above them by their samples. No
/// root may be unwanted.
template <class Unwanted>
void remove_entries(Profile& profile, const Unwanted& is_unwanted) {
  rebuild(
      profile,
      [&](const Function& function) { return std::ranges::any_of(function.tree, is_unwanted); },
      [&](const Function& function, TreeBuilder& builder) {
        copy_without(function.root(), is_unwanted, builder);
      });
}

/// Like `replace_names`, but functions that then have the same key stay apart, and in their order.
void substitute_names(Profile& profile, const std::function<NameId(NameId)>& new_name);

/// Replaces each name by `new_name(name)`, wherever the functions have it, and merges what then
/// coincides. Leaves the functions hottest first.
void replace_names(Profile& profile, const std::function<NameId(NameId)>& new_name);

/// The same, but `new_name` is called once per name, so nothing else may be interning names.
/// Returns how many fewer distinct names there are.
size_t rename(Profile& profile, const std::function<NameId(NameId)>& new_name);

/// Replaces every name by its MD5 hash, but no stand-in of a redacted name.
void hash_names(Profile& profile);

/// If some names are hashes and some are not, hashes the rest, with a warning.
void unify_names(Profile& profile, Warnings& warnings);

/// Keeps the low `bits` of every discriminator within functions.
void mask_discriminators(Profile& profile, unsigned bits);

/// Replaces every total, head and sample count by `new_count(count, saturated)`.
template <class NewCount>
void scale_counts(Function& function, const NewCount& new_count) {
  bool& saturated = function.account.incidents.saturated;
  function.account.is_measured = false;
  function.account.scale_losses(new_count);
  function.head = new_count(function.head, saturated);
  for (Entry& entry : function.tree) {
    if (entry.kind() < EntryKind::checksum) entry.count = new_count(entry.count, saturated);
  }
}

/// Gives each name the spelling that it has among the `latest`, wherever it occurs. A function
/// whose checksum has changed is left alone, since its counts could not be added.
Renamed respell(Profile& profile, std::vector<NameId> latest);

}  // namespace profmill::sample
