#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "names/name_table.h"
#include "util/parallel.h"
#include "util/parallel_sort.h"

namespace profmill {

/// Sorts by falling `samples_of(function)`, then by `name_of(function)`, and then by `less`. Small
/// handles are sorted, which spares moving the functions and visiting their counts.
template <class Function, class SamplesOf, class NameOf, class Less>
void sort_by_heat(std::vector<Function>& functions, const NameTable& names,
                  const SamplesOf& samples_of, const NameOf& name_of, const Less& less) {
  struct Handle {
    uint64_t samples;
    NameId name;
    uint32_t name_rank;
    Function* function;
  };
  std::vector<Handle> order(functions.size());
  for_each_index(order.size(), 1024, [&](size_t i) {
    order[i] = {samples_of(functions[i]), name_of(functions[i]), 0, &functions[i]};
  });
  sort_in_parallel(order, [](const Handle& a, const Handle& b) { return a.samples > b.samples; });

  // Cold functions tie by the thousand, and sorting their names at once is far cheaper than
  // comparing them in pairs.
  std::vector<NameId> tied;
  for (size_t i = 0; i < order.size(); ++i) {
    if ((i > 0 && order[i - 1].samples == order[i].samples) ||
        (i + 1 < order.size() && order[i + 1].samples == order[i].samples))
      tied.push_back(order[i].name);
  }
  if (!tied.empty()) {
    names.sort(tied);
    const std::vector<uint32_t> ranks = positions_of(tied, names);
    for (Handle& handle : order) handle.name_rank = ranks[index_of(handle.name)];
    sort_in_parallel(order, [&](const Handle& a, const Handle& b) {
      if (a.samples != b.samples) return a.samples > b.samples;
      if (a.name != b.name) return a.name_rank < b.name_rank;
      if (less(*b.function, *a.function)) return false;
      return less(*a.function, *b.function) || a.function < b.function;
    });
  }
  if (std::ranges::is_sorted(order, {}, &Handle::function)) return;
  std::vector<Function> sorted(order.size());
  for_each_index(order.size(), 1024, [&](size_t i) { sorted[i] = std::move(*order[i].function); });
  functions = std::move(sorted);
}

}  // namespace profmill
