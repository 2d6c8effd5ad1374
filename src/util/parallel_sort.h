#pragma once

#include <functional>

#include <tbb/parallel_sort.h>

#include "util/parallel.h"
#include "util/region.h"

namespace profmill {

/// Sorts on every core. Equal items end in any order.
template <class Items, class Less = std::less<>>
void sort_in_parallel(Items& items, const Less& less = {}) {
  Region region;
  tbb::task_group(region.context).run_and_wait([&] { tbb::parallel_sort(items, less); });
}

}  // namespace profmill
