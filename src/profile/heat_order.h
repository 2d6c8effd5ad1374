#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <tbb/parallel_sort.h>

#include "util/parallel.h"

namespace profmill {

/// Sorts by falling `samples_of(function)`, and then by `less`. Small handles are sorted, which
/// spares moving the functions and visiting their counts.
template <class Function, class SamplesOf, class Less>
void sort_by_heat(std::vector<Function>& functions, const SamplesOf& samples_of, const Less& less) {
  struct Handle {
    uint64_t samples;
    Function* function;
  };
  std::vector<Handle> order(functions.size());
  for_each_item(functions, [&](Function& function) {
    order[static_cast<size_t>(&function - functions.data())] = {samples_of(function), &function};
  });
  const auto hotter = [&](const Handle& a, const Handle& b) {
    return a.samples != b.samples ? a.samples > b.samples : less(*a.function, *b.function);
  };
  if (std::ranges::is_sorted(order, hotter)) return;
  tbb::parallel_sort(order, hotter);
  std::vector<Function> sorted(order.size());
  for_each_index(order.size(), 1024, [&](size_t i) { sorted[i] = std::move(*order[i].function); });
  functions = std::move(sorted);
}

}  // namespace profmill
