#include "sample/generation/function_builder.h"

#include <algorithm>

#include "util/fail.h"

namespace profmill::sample {

bool is_ambiguous(std::string_view name) {
  return name.starts_with("__cxx_global_var_init") || name.starts_with("__tls_init");
}

FunctionBuilder::Node FunctionBuilder::inlinee(Node caller, Location call, NameId name) {
  const auto [known, is_new] = by_call_.try_emplace({caller, call, name}, nodes_.size());
  if (is_new) {
    nodes_[caller].inlinees.push_back(known->second);
    nodes_.push_back({name, caller, call});
  }
  return known->second;
}

void FunctionBuilder::add_to_total(Node node, uint64_t samples) {
  nodes_[node].total = saturating_add(nodes_[node].total, samples);
}

void FunctionBuilder::count_line(Node node, Location line, uint64_t copy, uint64_t count) {
  std::vector<Item>& items = nodes_[node].items;
  // Neighbouring instructions are mostly of one line.
  if (!items.empty() && items.back().line == line && items.back().copy == copy &&
      items.back().callee == NameId::empty) {
    items.back().count = std::max(items.back().count, count);
  } else {
    items.push_back({line, NameId::empty, copy, count});
  }
}

void FunctionBuilder::add_target(Node node, Location line, NameId callee, uint64_t count) {
  nodes_[node].items.push_back({line, callee, 0, count});
}

/// The items come by callee and copy, and the largest of each copy last.
void FunctionBuilder::write_line(std::span<const Item> items, bool is_top_level,
                                 TreeBuilder& tree) {
  uint64_t samples = 0;
  uint64_t calls = 0;
  tree.open({EntryKind::line, items.front().line, NameId::empty, 0});
  for (const Item& item : items) {
    if (item.callee != NameId::empty) {
      tree.add({EntryKind::target, {}, item.callee, item.count});
      calls = saturating_add(calls, item.count);
    } else if (&item == &items.back() || (&item + 1)->callee != NameId::empty ||
               (&item + 1)->copy != item.copy) {
      samples = saturating_add(samples, item.count);
    }
  }
  // The oldest branch of a stack has no range before it, so a line can have fewer samples than
  // calls.
  tree.current().count = is_top_level ? std::max(samples, calls) : samples;
  tree.close();
}

void FunctionBuilder::write(Node node, const NameTable& names, TreeBuilder& tree) {
  if (tree.depth() > max_inline_depth) fail("{}", depth_limit_message);
  Body& body = nodes_[node];
  tree.open({EntryKind::function, body.call, body.name, body.total});
  std::ranges::sort(body.items, {}, [](const Item& item) {
    return std::tie(item.line, item.callee, item.copy, item.count);
  });
  for (std::span<const Item> rest = body.items; !rest.empty();) {
    const auto others = std::ranges::upper_bound(rest, rest.front().line, {}, &Item::line);
    write_line({rest.begin(), others}, node == root, tree);
    rest = {others, rest.end()};
  }
  std::ranges::sort(body.inlinees, {}, [&](Node inlinee) { return nodes_[inlinee].call; });
  for (const Node inlinee : body.inlinees) {
    if (is_ambiguous(names.text(nodes_[inlinee].name))) continue;
    write(inlinee, names, tree);
    tree.close();
  }
  if (body.checksum != 0) tree.add({EntryKind::checksum, {}, NameId::empty, body.checksum});
}

Function FunctionBuilder::finish(const NameTable& names) && {
  // Each node comes after its caller.
  for (size_t node = nodes_.size() - 1; node > root; --node)
    add_to_total(nodes_[node].caller, nodes_[node].total);
  TreeBuilder tree(names);
  write(root, names, tree);
  Function function;
  function.tree = tree.finish(function.account);
  return function;
}

}  // namespace profmill::sample
