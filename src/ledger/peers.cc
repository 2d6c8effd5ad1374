#include "ledger/peers.h"

#include <algorithm>
#include <map>
#include <span>

#include "util/counts.h"

namespace profmill {
namespace {

void mark_thin(std::span<InputRecord*> inputs, uint64_t InputSize::* figure) {
  constexpr unsigned thin_share = 8;
  const auto size_of = [&](const InputRecord* input) {
    return input->size.value_or(InputSize()).*figure;
  };
  if (inputs.size() < fewest_peers) return;
  std::ranges::sort(inputs, {}, size_of);
  // A thin input lies below the middle, so its peers' median is that of all but the smallest.
  const Uint128 twice_the_median =
      Uint128{size_of(inputs[inputs.size() / 2])} + size_of(inputs[(inputs.size() + 1) / 2]);
  for (InputRecord* input : inputs.first(inputs.size() / 2))
    input->is_thin |= Uint128{size_of(input)} * 2 * thin_share < twice_the_median;
}

}  // namespace

void compare_with_peers(Ledger& ledger, bool screens) {
  if (ledger.inputs.size() < fewest_peers && !screens) return;
  std::map<std::string_view, std::vector<InputRecord*>> by_source;
  for (InputRecord& input : ledger.inputs) {
    if (input.size) by_source[input.source].push_back(&input);
  }
  uint64_t unscreened = 0;
  for (auto& [source, inputs] : by_source) {
    if (inputs.size() < fewest_peers) unscreened += inputs.size();
    std::erase_if(
        inputs, [](const InputRecord* input) { return input->status != InputRecord::Status::ok; });
    mark_thin(inputs, &InputSize::functions);
    mark_thin(inputs, &InputSize::samples);
  }
  if (!screens || ledger.status == Ledger::Status::failed) return;
  if (unscreened > 0) ledger.warnings.push_back({Warning::Kind::too_few_to_screen, {unscreened}});
  Warning thin{Warning::Kind::thin_input};
  for (const InputRecord& input : ledger.inputs) {
    if (!input.is_thin) continue;
    ++thin.counts[0];
    thin.example = input.path;
  }
  if (thin.counts[0] > 0) ledger.warnings.push_back(std::move(thin));
}

}  // namespace profmill
