#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "sample/model/profile.h"
#include "sample/model/tree_builder.h"

namespace profmill::sample {

/// Puts one function of a profile together from the counts of its instructions or probes.
class FunctionBuilder {
 public:
  /// The function itself, or a call that is inlined into it.
  using Node = uint32_t;
  static constexpr Node root = 0;

  explicit FunctionBuilder(NameId name) : nodes_{{.name = name}} {}

  /// Equal calls on one line share a node.
  Node inlinee(Node caller, Location call, NameId name);

  /// Also counts for the callers.
  void add_to_total(Node node, uint64_t samples);

  /// The instructions of one line all run as often as the line does, so the largest count stands
  /// for them. But where the compiler has made copies of the line, those add up.
  void count_line(Node node, Location line, uint64_t copy, uint64_t count);

  void add_target(Node node, Location line, NameId callee, uint64_t count);
  void set_checksum(Node node, uint64_t checksum) { nodes_[node].checksum = checksum; }

  /// Throws Error if the calls nest too deeply.
  Function finish(const NameTable& names) &&;

 private:
  struct Item {
    Location line;
    /// Empty for a count of the line itself.
    NameId callee = NameId::empty;
    uint64_t copy = 0;
    uint64_t count = 0;
  };

  struct Body {
    NameId name = NameId::empty;
    Node caller = root;
    Location call;
    uint64_t total = 0;
    uint64_t checksum = 0;
    std::vector<Item> items;
    std::vector<Node> inlinees;
  };

  void write(Node node, const NameTable& names, TreeBuilder& tree);
  static void write_line(std::span<const Item> items, bool is_top_level, TreeBuilder& tree);

  std::vector<Body> nodes_;
  std::map<std::tuple<Node, Location, NameId>, Node> by_call_;
};

/// Clang makes such a function for each global, under names that mean nothing in the next build.
bool is_ambiguous(std::string_view name);

}  // namespace profmill::sample
