// Parallel loops that either do all of their work or throw.
//
// oneTBB's own loops have a third outcome. When a task throws, oneTBB cancels every loop that is
// nested within the same outer loop or graph, and those loops return early as if they were done.
// In a batch, one output that runs out of memory would thus cut the file of another. So each loop
// here runs in a `Region`, and no other code calls oneTBB's algorithms; scripts/lint checks that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <limits>
#include <mutex>
#include <span>
#include <vector>

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include "util/prefetch.h"

namespace profmill {

/// Tasks that only an exception from among themselves can cancel. That exception then reaches the
/// code that waits for them.
struct Region {
  tbb::task_group_context context{tbb::task_group_context::isolated};
};

/// The number of threads that the running job may use.
inline size_t worker_count() {
  return static_cast<size_t>(tbb::this_task_arena::max_concurrency());
}

/// Calls `body(begin, end)` for ranges that cover [0, count), splitting those longer than `grain`.
/// If several throw, the earliest range's exception is the one rethrown, so errors are repeatable.
template <class Body>
void for_each_range(size_t count, size_t grain, const Body& body) {
  if (count <= grain) return body(size_t{0}, count);
  std::mutex mutex;
  std::exception_ptr error;
  size_t error_index = std::numeric_limits<size_t>::max();
  const auto run_range = [&](const tbb::blocked_range<size_t>& range) {
    try {
      body(range.begin(), range.end());
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (range.begin() > error_index) return;
      error = std::current_exception();
      error_index = range.begin();
    }
  };
  Region region;
  tbb::parallel_for(tbb::blocked_range<size_t>(0, count, grain), run_range, region.context);
  if (error) std::rethrow_exception(error);
}

/// Calls `body(i)` for each i in [0, count), in parallel.
template <class Body>
void for_each_index(size_t count, size_t grain, const Body& body) {
  for_each_range(count, grain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) body(i);
  });
}

/// Calls both, at the same time if a thread is free.
template <class First, class Second>
void side_by_side(const First& first, const Second& second) {
  for_each_index(2, 1, [&](size_t i) { i == 0 ? first() : second(); });
}

/// Calls `body(item)` for each item, in parallel.
template <class Items, class Body>
void for_each_item(Items& items, const Body& body) {
  constexpr size_t grain = 32;
  for_each_range(items.size(), grain, [&](size_t begin, size_t end) {
    for (auto& item : fetched_ahead(std::span(items).subspan(begin, end - begin))) body(item);
  });
}

/// Erases the items whose mark is not 0. Marks are bytes so that threads can set them.
template <class Item>
void erase_marked(std::vector<Item>& items, const std::vector<uint8_t>& marks) {
  std::erase_if(items, [&](const Item& item) {
    return marks[static_cast<size_t>(&item - items.data())] != 0;
  });
}

/// Like std::erase_if, but `unwanted` is called in parallel, while all items are still in place.
template <class Item, class Predicate>
void parallel_erase_if(std::vector<Item>& items, const Predicate& unwanted) {
  std::vector<uint8_t> erased(items.size());
  for_each_index(items.size(), 32, [&](size_t i) { erased[i] = unwanted(items[i]) ? 1 : 0; });
  erase_marked(items, erased);
}

/// Cuts `items` into runs whose `cost(item)` adds up to about `budget`, each to be one task.
template <class Item, class Cost>
std::vector<std::span<Item>> split_by_cost(std::span<Item> items, size_t budget, const Cost& cost) {
  std::vector<std::span<Item>> runs;
  while (!items.empty()) {
    size_t size = 0;
    for (size_t spent = 0; size < items.size() && spent < budget; ++size)
      spent += cost(items[size]);
    runs.push_back(items.first(size));
    items = items.subspan(size);
  }
  return runs;
}

}  // namespace profmill
