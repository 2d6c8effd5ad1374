#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <tbb/parallel_pipeline.h>

#include "util/parallel.h"
#include "util/region.h"

namespace profmill {

/// Takes items from `produce` until it returns nothing, calls `transform` on them in parallel, and
/// hands them to `consume` in their first order. Only a few items per thread exist at a time.
template <class Item, class Produce, class Transform, class Consume>
void ordered_pipeline(const Produce& produce, const Transform& transform, const Consume& consume) {
  // oneTBB does not destroy the tokens in flight when a stage throws, so the items live here. They
  // leave in order, which frees each slot before its next turn.
  struct alignas(128) Slot {  // threads write to neighbours at once
    std::optional<Item> item;
  };
  std::vector<Slot> slots(4 * worker_count());
  using Token = std::optional<Item>*;
  size_t produced = 0;
  const auto first = [&](tbb::flow_control& control) {
    std::optional<Item>& slot = slots[produced++ % slots.size()].item;
    if (std::optional<Item> item = produce()) return &(slot = std::move(item));
    control.stop();
    return Token();
  };
  const auto second = [&](Token item) {
    transform(**item);
    return item;
  };
  const auto third = [&](Token item) {
    consume(**item);
    item->reset();
  };
  Region region;
  tbb::parallel_pipeline(
      slots.size(),
      tbb::make_filter<void, Token>(tbb::filter_mode::serial_in_order, first) &
          tbb::make_filter<Token, Token>(tbb::filter_mode::parallel, second) &
          tbb::make_filter<Token, void>(tbb::filter_mode::serial_in_order, third),
      region.context);
}

}  // namespace profmill
