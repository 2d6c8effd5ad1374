#include "sample/model/profile.h"
#include "util/fail.h"

namespace profmill::sample {
namespace {

void check_children(const Entry& parent, const NameTable& names) {
  const Entry* previous = nullptr;
  for (const Entry& child : children(parent)) {
    require_invariant(&child + child.size() <= &parent + parent.size(),
                      "a subtree ends within its parent");
    require_invariant(child.kind() == EntryKind::target ? parent.kind() == EntryKind::line
                                                        : parent.kind() == EntryKind::function,
                      "targets lie in lines, and all else in functions");
    require_invariant(is_named(child.kind()) || child.name == NameId::empty,
                      "only named entries have a name");
    require_invariant(previous == nullptr || precedes(*previous, child, names),
                      "siblings are sorted and unique");
    check_children(child, names);
    previous = &child;
  }
}

}  // namespace

void check_valid(const Profile& profile) {
  const NameTable& names = *profile.names;
  std::vector<const Function*> by_key;
  for (const Function& function : profile.functions) {
    require_invariant(!function.tree.empty() && function.root().kind() == EntryKind::function &&
                          function.root().size() == function.tree.size(),
                      "a tree is one function");
    require_invariant(profile.properties.contexts || function.callers.empty(),
                      "only contexts have callers");
    check_children(function.root(), names);
    by_key.push_back(&function);
  }
  const auto less = [&](const Function* a, const Function* b) { return key_less(*a, *b, names); };
  std::ranges::sort(by_key, less);
  require_invariant(std::ranges::adjacent_find(by_key, std::not_fn(less)) == by_key.end(),
                    "no two functions have one key");
}

}  // namespace profmill::sample
