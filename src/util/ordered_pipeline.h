#pragma once

#include <memory>
#include <optional>
#include <utility>

#include <tbb/parallel_pipeline.h>

#include "util/parallel.h"

namespace profmill {

/// Takes items from `produce` until it returns nothing, calls `transform` on them in parallel, and
/// hands them to `consume` in their first order. Only a few items per thread exist at a time.
template <class Item, class Produce, class Transform, class Consume>
void ordered_pipeline(const Produce& produce, const Transform& transform, const Consume& consume) {
  using Token = std::shared_ptr<Item>;
  const auto first = [&](tbb::flow_control& control) {
    std::optional<Item> item = produce();
    if (item) return std::make_shared<Item>(std::move(*item));
    control.stop();
    return Token();
  };
  const auto second = [&](Token item) {
    transform(*item);
    return item;
  };
  const auto third = [&](const Token& item) { consume(*item); };
  tbb::parallel_pipeline(
      2 * worker_count(),
      tbb::make_filter<void, Token>(tbb::filter_mode::serial_in_order, first) &
          tbb::make_filter<Token, Token>(tbb::filter_mode::parallel, second) &
          tbb::make_filter<Token, void>(tbb::filter_mode::serial_in_order, third));
}

}  // namespace profmill
