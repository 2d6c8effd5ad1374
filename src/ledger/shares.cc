#include "ledger/shares.h"

#include <algorithm>
#include <map>

#include "util/fail.h"
#include "util/strings.h"

namespace profmill {
namespace {

/// Leaves room for sums, and for counts that exceed their function's total.
constexpr uint64_t largest_total = uint64_t{1} << 62;

/// A source with a share of its own, or all the others together.
struct Group {
  std::string name;
  uint64_t weight = 0;
  Uint128 samples = 0;
};

}  // namespace

std::vector<Scale> scales_for(const std::vector<Share>& shares,
                              const std::vector<SourceRecord>& sources, const Accounts& accounts) {
  std::map<std::string_view, uint64_t> wanted;
  for (const Share& share : shares) wanted[share.source] = share.part.billionths;

  std::vector<Group> groups = {{"the sources without a share"}};
  std::vector<size_t> group_of(sources.size());
  uint64_t all_weights = 0;
  for (size_t i = 0; i < sources.size(); ++i) {
    const auto share = wanted.find(sources[i].name);
    if (share == wanted.end()) continue;
    group_of[i] = groups.size();
    groups.push_back({fmt::format("the source {}", quote(sources[i].name)), share->second});
    all_weights += share->second;
  }
  if (groups.size() <= sources.size()) {
    if (all_weights >= Percent::whole) {
      fail<UsageError>(
          "--share leaves nothing of 100 for the source {}; give it a share too",
          quote(sources[static_cast<size_t>(std::ranges::find(group_of, 0U) - group_of.begin())]
                    .name));
    }
    groups[0].weight = Percent::whole - std::exchange(all_weights, Percent::whole);
  }
  for (const Account* account : accounts) {
    for (const Contribution& given : account->contributions)
      groups[group_of[given.source]].samples += given.samples;
  }

  Uint128 total = 0;
  for (const Group& group : groups) {
    if (group.weight == 0) continue;
    if (group.samples == 0) fail("--share cannot be met: there are no samples from {}", group.name);
    total = std::max(
        total, (Uint128{saturate(group.samples)} * all_weights + group.weight - 1) / group.weight);
  }
  total = std::min<Uint128>(total, largest_total);
  std::vector<Scale> scales;
  scales.reserve(sources.size());
  for (const size_t group : group_of)
    scales.push_back({saturate(total * groups[group].weight / all_weights), groups[group].samples});
  return scales;
}

}  // namespace profmill
