#include "profile/shares.h"

#include <algorithm>
#include <map>

#include "util/fail.h"
#include "util/strings.h"

namespace profmill {
namespace {

/// Leaves room for sums, and for counts that exceed their function's total.
constexpr uint64_t largest_total = uint64_t{1} << 62;

/// A source with a share of its own, or all the others together.
struct Party {
  std::string name;
  uint64_t weight = 0;
  Uint128 samples = 0;
};

}  // namespace

std::vector<Scale> scales_for(const std::vector<Share>& shares,
                              const std::vector<SourceRecord>& sources, const Accounts& accounts) {
  std::map<std::string_view, uint64_t> wanted;
  for (const Share& share : shares) wanted[share.source] = share.part.billionths;

  std::vector<Party> parties = {{"the sources without a share"}};
  std::vector<size_t> party_of(sources.size());
  uint64_t all_weights = 0;
  for (size_t i = 0; i < sources.size(); ++i) {
    const auto share = wanted.find(sources[i].name);
    if (share == wanted.end()) continue;
    party_of[i] = parties.size();
    parties.push_back({fmt::format("the source {}", quote(sources[i].name)), share->second});
    all_weights += share->second;
  }
  if (parties.size() <= sources.size()) {
    if (all_weights >= Percent::whole) {
      fail<UsageError>(
          "--share leaves nothing of 100 for the source {}; give it a share too",
          quote(sources[static_cast<size_t>(std::ranges::find(party_of, 0U) - party_of.begin())]
                    .name));
    }
    parties[0].weight = Percent::whole - std::exchange(all_weights, Percent::whole);
  }
  for (const Account* account : accounts) {
    for (const Contribution& given : account->contributions)
      parties[party_of[given.source]].samples += given.samples;
  }

  Uint128 total = 0;
  for (const Party& party : parties) {
    if (party.weight == 0) continue;
    if (party.samples == 0) fail("--share cannot be met: there are no samples from {}", party.name);
    total = std::max(
        total, (Uint128{saturate(party.samples)} * all_weights + party.weight - 1) / party.weight);
  }
  total = std::min<Uint128>(total, largest_total);
  std::vector<Scale> scales;
  scales.reserve(sources.size());
  for (const size_t party : party_of)
    scales.push_back(
        {saturate(total * parties[party].weight / all_weights), parties[party].samples});
  return scales;
}

}  // namespace profmill
