#include "sample/passes/call_targets.h"

#include "sample/rewrite.h"

namespace profmill::sample {

namespace {

void copy_limited(const Entry& function, size_t most, TreeBuilder& builder) {
  std::vector<const Entry*> targets;
  for (const Entry& child : children(function)) {
    if (child.kind == Kind::function) {
      builder.open(child);
      copy_limited(child, most, builder);
      builder.close();
    } else if (child.descendants > most) {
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
    return entry.kind == Kind::line && entry.descendants > most;
  };
  rebuild(
      profile,
      [&](const Function& function) { return std::ranges::any_of(function.tree, has_too_many); },
      [&](const Function& function, TreeBuilder& builder) {
        copy_limited(function.root(), most, builder);
      });
}

void remove_call_targets(Profile& profile) {
  rewrite_entries(profile, [](const Entry& entry) { return entry.kind != Kind::target; });
}

}  // namespace profmill::sample
