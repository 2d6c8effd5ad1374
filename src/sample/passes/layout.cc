// Conversions between the three ways to say "g, as called from line 3 of f":
//
//   contexts            nested          flat
//   [f]:10              f:40            f:40          (10, and g's entry estimate)
//   [f:3 @ g]:30         3: g:30         3: 30 g:30
//    1: 30                1: 30         g:30
//                                        1: 30

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "sample/model/function_set.h"
#include "sample/model/rewrite.h"
#include "sample/model/summary.h"
#include "sample/passes/passes.h"
#include "util/counts.h"
#include "util/fail.h"
#include "util/parallel.h"

namespace profmill::sample {
namespace {

size_t inline_depth(const Entry& function) {
  size_t depth = 0;
  for (const Entry& inlinee : Body(function).inlinees)
    depth = std::max(depth, 1 + inline_depth(inlinee));
  return depth;
}

/// The contexts that one context calls, by the location of the call.
using Callees = std::multimap<Location, const Function*>;

/// Copies a line less its calls to the `callees`, and returns how many samples those calls were.
uint64_t copy_without_calls(const Entry& line, const Callees& callees, TreeBuilder& builder) {
  const auto [first, last] = callees.equal_range(line.location);
  Entry rest = line;
  std::vector<const Entry*> other_targets;
  for (const Entry& target : children(line)) {
    if (std::any_of(first, last,
                    [&](const auto& callee) { return callee.second->name() == target.name; })) {
      rest.count -= std::min(rest.count, target.count);
    } else {
      other_targets.push_back(&target);
    }
  }
  if (rest.count != 0 || first == last) {
    builder.open(rest);
    for (const Entry* target : other_targets) builder.add(*target);
    builder.close();
  }
  return line.count - rest.count;
}

void inline_callees(Function& caller, const Callees& callees, uint64_t added_attributes,
                    TreeBuilder& builder) {
  builder.open(caller.root());
  Uint128 total = caller.samples();
  for (const auto& [location, callee] : callees) {
    if (inline_depth(callee->root()) >= max_inline_depth)
      fail("once nested, {}", depth_limit_message);
    total += callee->samples();
    caller.account.absorb_inlinee(callee->account);
    builder.open({EntryKind::function, location, callee->name(), callee->samples()});
    for (const Entry& child : children(callee->root())) {
      if (child.kind() != EntryKind::attributes) builder.add_subtree(child);
    }
    if (const uint64_t attributes =
            metadata(callee->root(), EntryKind::attributes) | added_attributes) {
      builder.add({EntryKind::attributes, {}, {}, attributes});
    }
    builder.close();
  }
  for (const Entry& child : children(caller.root())) {
    if (child.kind() == EntryKind::line) {
      total -= std::min<Uint128>(total, copy_without_calls(child, callees, builder));
    } else {
      builder.add_subtree(child);
    }
  }
  builder.current().count = saturate(total);
  caller.account.incidents.saturated |= total > max_count;
  adopt_tree(caller, builder);
}

/// Appends `function` and each function inlined in it to `flat`, with calls in place of inlinees.
void flatten_into(const Entry& function, const Function& owner, TreeBuilder& builder,
                  std::vector<Function>& flat) {
  Function piece = &function == &owner.root()
                       ? Function{.timestamp = owner.timestamp, .account = owner.account}
                       : Function{.account = owner.account.for_inlinee()};
  builder.open({EntryKind::function, {}, function.name, function.count});
  for (const Entry& child : children(function)) {
    if (child.kind() != EntryKind::function) {
      builder.add_subtree(child);
      continue;
    }
    const uint64_t calls = entry_estimate(child);
    uint64_t& total = builder.current().count;
    total = saturating_add(total - std::min(total, child.count), calls,
                           piece.account.incidents.saturated);
    builder.open({EntryKind::line, child.location, {}, calls});
    builder.add({EntryKind::target, {}, child.name, calls});
    builder.close();
  }
  adopt_tree(piece, builder);
  flat.push_back(std::move(piece));
  for (const Entry& inlinee : Body(function).inlinees) flatten_into(inlinee, owner, builder, flat);
}

void flatten_inlinees(Profile& profile) {
  TreeBuilder builder(*profile.names);
  FunctionSet set(*profile.names, MergeRule::pieces);
  std::vector<Function> pieces;
  for (Function& function : profile.functions) {
    flatten_into(function.root(), function, builder, pieces);
    function = {};
    for (Function& piece : pieces) set.add(std::move(piece));
    pieces.clear();
  }
  profile.functions = std::move(set).take();
  for (Function& function : profile.functions) function.head = entry_estimate(function.root());
}

}  // namespace

void nest(Profile& profile, bool copy_to_base) {
  if (!profile.properties.contexts) return;
  // Deepest first, so that each context is complete before it goes into its caller.
  std::ranges::stable_sort(profile.functions, std::greater(),
                           [](const Function& function) { return function.callers.size(); });
  FunctionSet contexts(*profile.names, MergeRule::inputs);
  for (Function& function : profile.functions) contexts.add(std::move(function));

  TreeBuilder builder(*profile.names);
  std::map<const Function*, Callees> callees_of;
  std::vector<Function*> top_level;
  for (Function& function : contexts.functions()) {
    if (const auto callees = callees_of.find(&function); callees != callees_of.end()) {
      inline_callees(function, callees->second, copy_to_base ? duplicated_in_base : 0, builder);
    }
    const std::span<const Frame> callers = function.callers;
    const Function* const caller =
        callers.empty() ? nullptr
                        : contexts.find(callers.back().name, callers.first(callers.size() - 1));
    if (caller != nullptr) callees_of[caller].emplace(callers.back().call, &function);
    if (caller == nullptr || copy_to_base) top_level.push_back(&function);
  }
  profile.functions.clear();
  for (Function* function : top_level) profile.functions.push_back(std::move(*function));
  profile = without_contexts(std::move(profile));
}

void flatten(Profile& profile) {
  if (profile.properties.contexts) {
    for (Function& function : profile.functions) remove_attributes(function);
    profile = without_contexts(std::move(profile));
  } else {
    flatten_inlinees(profile);
  }
}

}  // namespace profmill::sample
