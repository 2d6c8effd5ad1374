#include "sample/passes/call_targets.h"

#include "sample/rewrite.h"

namespace profmill::sample {

namespace {

/// Moves a subtree to `to`, which is not after it, and returns its new end.
Entry* move_without_targets(const Entry& from, Entry* to) {
  const Entry* child = &from + 1;
  const Entry* const end = &from + from.size();
  Entry* const moved = to++;
  *moved = from;
  while (child != end && moved->kind() != Kind::line) {
    const Entry* const next = child + child->size();
    if (child->descendants() == 0) {
      *to++ = *child;
    } else {
      to = move_without_targets(*child, to);
    }
    child = next;
  }
  moved->set_size(static_cast<size_t>(to - moved));
  return to;
}

void copy_limited(const Entry& function, size_t most, TreeBuilder& builder) {
  std::vector<const Entry*> targets;
  for (const Entry& child : children(function)) {
    if (child.kind() == Kind::function) {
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
    return entry.kind() == Kind::line && entry.descendants() > most;
  };
  rebuild(
      profile,
      [&](const Function& function) { return std::ranges::any_of(function.tree, has_too_many); },
      [&](const Function& function, TreeBuilder& builder) {
        copy_limited(function.root(), most, builder);
      });
}

void remove_call_targets(Profile& profile) {
  for_each_item(profile.functions, [](Function& function) {
    if (function.account.measure.call_targets == 0) return;
    Entry* const root = function.tree.data();
    function.tree.resize(static_cast<size_t>(move_without_targets(*root, root) - root));
    function.account.settle({.samples = function.samples()});
  });
}

}  // namespace profmill::sample
