#include "sample/model/rewrite.h"
#include "sample/passes/passes.h"

namespace profmill::sample {

namespace {

/// Neither loop branches on what an entry is. A target is overwritten by what follows it.
void remove_targets(Tree& tree, std::vector<uint32_t>& targets_before) {
  if (targets_before.size() <= tree.size()) targets_before.resize(tree.size() + 1);
  for (size_t i = 0, targets = 0; i < tree.size(); ++i) {
    targets += static_cast<size_t>(tree[i].kind() == EntryKind::target);
    targets_before[i + 1] = static_cast<uint32_t>(targets);
  }
  if (targets_before[tree.size()] == 0) return;
  for (size_t i = 0; i < tree.size(); ++i) {
    const Entry entry = tree[i];
    Entry& moved = tree[i - targets_before[i]] = entry;
    moved.set_size(entry.size() - (targets_before[i + entry.size()] - targets_before[i + 1]));
  }
  tree.resize(tree.size() - targets_before[tree.size()]);
}

void copy_limited(const Entry& function, size_t most, TreeBuilder& builder) {
  std::vector<const Entry*> targets;
  for (const Entry& child : children(function)) {
    if (child.kind() == EntryKind::function) {
      builder.open(child);
      copy_limited(child, most, builder);
      builder.close();
    } else if (child.descendants() > most) {
      builder.open(child);
      for (const Entry* target : targets_hottest_first(child, targets).first(most))
        builder.add(*target);
      builder.close();
    } else {
      builder.add_subtree(child);
    }
  }
}

}  // namespace

void limit_call_targets(Profile& profile, size_t most) {
  const auto has_too_many = [&](const Entry& entry) {
    return entry.kind() == EntryKind::line && entry.descendants() > most;
  };
  rebuild(
      profile,
      [&](const Function& function) { return std::ranges::any_of(function.tree, has_too_many); },
      [&](const Function& function, TreeBuilder& builder) {
        copy_limited(function.root(), most, builder);
      });
}

void remove_call_targets(Profile& profile) {
  for_each_range(profile.functions.size(), 32, [&](size_t begin, size_t end) {
    std::vector<uint32_t> scratch;
    for (Function& function :
         fetched_ahead(std::span(profile.functions).subspan(begin, end - begin))) {
      remove_targets(function.tree, scratch);
    }
  });
}

}  // namespace profmill::sample
