#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "sample/passes/passes.h"
#include "util/parallel.h"
#include "util/parallel_sort.h"

namespace profmill::sample {
namespace {

/// A body as numbers that are equal exactly when the bodies are, but for the names of inlinees.
using Signature = std::vector<uint64_t>;

void sign_entry(const Entry& entry, Signature& out) {
  out.insert(out.end(),
             {static_cast<uint64_t>(entry.kind()) << 32 | entry.descendants(),
              uint64_t{entry.location.line()} << 32 | entry.location.discriminator(), entry.count,
              entry.kind() == EntryKind::function ? 0 : index_of(entry.name)});
}

void sign_children(const Entry& parent, Signature& out) {
  // Names decide the order of inlinees at one location, so that order must not count either.
  std::vector<Signature> inlinees;
  for (const Entry& child : children(parent)) {
    Signature& signature = child.kind() == EntryKind::function ? inlinees.emplace_back() : out;
    sign_entry(child, signature);
    sign_children(child, signature);
  }
  std::ranges::sort(inlinees);
  for (const Signature& inlinee : inlinees) out.insert(out.end(), inlinee.begin(), inlinee.end());
}

/// Cheap, and equal for equal bodies: it rules out nearly all functions.
struct Outline {
  size_t entries = 0;
  uint64_t sum = 0;
  size_t function = 0;

  auto operator<=>(const Outline&) const = default;
};

std::vector<Outline> sorted_outlines(const std::vector<Function>& functions) {
  std::vector<Outline> outlines(functions.size());
  for_each_index(functions.size(), 32, [&](size_t i) {
    uint64_t sum = 0;
    for (const Entry& entry : std::span(functions[i].tree).subspan(1)) sum += entry.count;
    outlines[i] = {functions[i].tree.size(), sum, i};
  });
  sort_in_parallel(outlines);
  return outlines;
}

}  // namespace

void redact_icf(Profile& profile, size_t group_size) {
  std::vector<Function>& functions = profile.functions;
  const std::vector<Outline> outlines = sorted_outlines(functions);
  std::vector<std::span<const Outline>> suspects;
  for (auto first = outlines.begin(); first != outlines.end();) {
    const auto last = std::find_if(first, outlines.end(), [&](const Outline& other) {
      return other.entries != first->entries || other.sum != first->sum;
    });
    if (static_cast<size_t>(last - first) >= group_size) suspects.emplace_back(first, last);
    first = last;
  }

  std::vector<uint8_t> folded(functions.size());
  for_each_index(suspects.size(), 1, [&](size_t i) {
    std::map<Signature, std::vector<size_t>> groups;
    for (const Outline& outline : suspects[i]) {
      Signature signature;
      sign_children(functions[outline.function].root(), signature);
      groups[std::move(signature)].push_back(outline.function);
    }
    for (const auto& [signature, members] : groups) {
      // One function in many contexts is not many functions.
      std::set<NameId> names;
      for (const size_t member : members) names.insert(functions[member].name());
      for (const size_t member : members) folded[member] = names.size() >= group_size ? 1 : 0;
    }
  });
  erase_marked(functions, folded);
}

}  // namespace profmill::sample
