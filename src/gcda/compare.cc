#include <map>
#include <numeric>
#include <span>

#include "gcda/kind.h"
#include "util/fail.h"

namespace profmill::gcda {
namespace {

struct Arcs {
  uint32_t flow_checksum = 0;
  uint32_t size = 0;
  /// Empty if all are zero.
  std::span<const uint64_t> counters;

  uint64_t operator[](size_t i) const { return counters.empty() ? 0 : counters[i]; }
  Uint128 sum() const { return std::accumulate(counters.begin(), counters.end(), Uint128{0}); }
};

/// By their function's ident, which GCC derives from its name.
std::multimap<uint32_t, Arcs> arcs_of(const ObjectFile* object) {
  std::multimap<uint32_t, Arcs> all;
  if (object == nullptr) return all;
  for_each_record(*object, [&](uint32_t function, CounterKind kind, uint32_t size, auto* record) {
    if (kind != CounterKind::arcs) return;
    const FunctionHead& head = object->outline.functions[function];
    Arcs& arcs = all.emplace(head.ident, Arcs{head.flow_checksum, size})->second;
    if (record != nullptr) arcs.counters = record->counters;
  });
  return all;
}

/// Calls `visit(old_count, new_count)` for all arcs that have a count; an arc that one side lacks
/// is 0 there. Counts the functions of the new side in `edges`.
template <class Visit>
void pair_arcs(const Match<ObjectFile>& match, EdgeOverlap& edges, const Visit& visit) {
  std::multimap<uint32_t, Arcs> unpaired = arcs_of(match.old_function);
  for (const auto& [ident, arcs] : arcs_of(match.new_function)) {
    const auto old = unpaired.lower_bound(ident);
    Arcs partner;
    if (old == unpaired.end() || old->first != ident) {
      ++edges.only_new;
      edges.counts[0].only_new += arcs.sum();
    } else if (old->second.flow_checksum != arcs.flow_checksum || old->second.size != arcs.size) {
      ++edges.mismatched;
      edges.counts[0].mismatched += arcs.sum();
    } else {
      ++edges.paired;
      partner = unpaired.extract(old).mapped();
    }
    for (size_t i = 0; i < std::max(partner.counters.size(), arcs.counters.size()); ++i)
      visit(partner[i], arcs[i]);
  }
  for (const auto& [ident, arcs] : unpaired) {
    for (const uint64_t count : arcs.counters) visit(count, 0);
  }
}

}  // namespace

Difference difference_of(const Profile& old_profile, const Profile& new_profile,
                         const DiffOptions& options) {
  if (options.match_renamed || options.context_sensitive || !options.functions.empty() ||
      options.value_cutoff || options.similarity_cutoff > 0)
    fail<UsageError>(".gcda files hold no names of functions, so none can be matched or listed");
  const std::vector<Match<ObjectFile>> matches = match_by_name(old_profile, new_profile);
  Comparison comparison = compare_matches(
      matches,
      [&](const ObjectFile& object) { return std::string(new_profile.names->text(object.name)); },
      [](const ObjectFile& object) { return measure_of(object).samples; },
      [](const ObjectFile& old_object, const ObjectFile& new_object, FunctionPair& pair) {
        EdgeOverlap ignored;
        pair_arcs({&old_object, &new_object}, ignored,
                  [&](uint64_t old_count, uint64_t count) { pair.add_counts(old_count, count); });
      });
  EdgeOverlap edges;
  CountOverlap& arcs = edges.counts[0] = {comparison.old_samples, comparison.new_samples};
  for (const Match<ObjectFile>& match : matches) {
    pair_arcs(match, edges, [&](uint64_t old_count, uint64_t count) {
      arcs.overlap += std::min(fraction(old_count, arcs.old_sum), fraction(count, arcs.new_sum));
    });
  }
  // Rounding can carry a long sum just past 1.
  comparison.similarity = arcs.overlap = std::min(arcs.overlap, 1.0);
  return {.comparison = std::move(comparison), .edges = std::move(edges), .unit = "object file"};
}

double similarity_for_gate(const Profile& old_profile, const Profile& new_profile) {
  return difference_of(old_profile, new_profile, {}).comparison.similarity;
}

}  // namespace profmill::gcda
