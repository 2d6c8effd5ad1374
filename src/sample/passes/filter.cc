#include "sample/passes/filter.h"

#include <algorithm>
#include <vector>

#include "sample/rewrite.h"
#include "util/counts.h"
#include "util/parallel.h"

namespace profmill::sample {
namespace {

/// Copies what is left of the children into the open function, and returns the samples removed.
template <class Excluded>
uint64_t copy_without(const Entry& function, const Excluded& is_excluded, TreeBuilder& builder) {
  uint64_t removed = 0;
  for (const Entry& child : children(function)) {
    if (is_excluded(child)) {
      if (child.kind() == Kind::function) removed = saturating_add(removed, child.count);
      continue;
    }
    builder.open(child);
    removed = saturating_add(removed, copy_without(child, is_excluded, builder));
    builder.close();
  }
  builder.current().count -= std::min(removed, builder.current().count);
  return removed;
}

}  // namespace

void filter_functions(Profile& profile, const NameFilter& filter) {
  const bool hashed = profile.properties.hashed;
  if (hashed) filter.require_plain_names();
  parallel_erase_if(profile.functions, [&](const Function& function) {
    return !filter.keeps(
        key_text(function, [&](NameId name) { return filter.spell(profile.names->text(name)); }),
        hashed);
  });
}

void remove_traces(Profile& profile, const NameFilter& filter) {
  const NameTable& names = *profile.names;
  std::vector<uint8_t> excluded(names.size());
  const std::vector<NameId> used = used_names(profile);
  for_each_item(used, [&](NameId name) {
    excluded[index_of(name)] =
        filter.excludes(filter.spell(names.text(name)), names.is_hash(name)) ? 1 : 0;
  });
  const auto has_excluded_name = [&](const auto& named) {
    return excluded[index_of(named.name)] != 0;
  };
  const auto is_excluded = [&](const Entry& entry) {
    return (entry.kind() == Kind::function || entry.kind() == Kind::target) &&
           has_excluded_name(entry);
  };

  std::erase_if(profile.functions, [&](const Function& function) {
    return is_excluded(function.root()) || std::ranges::any_of(function.callers, has_excluded_name);
  });
  rebuild(
      profile,
      [&](const Function& function) { return std::ranges::any_of(function.tree, is_excluded); },
      [&](const Function& function, TreeBuilder& builder) {
        copy_without(function.root(), is_excluded, builder);
      });
  sort_hottest_first(profile);
}

}  // namespace profmill::sample
