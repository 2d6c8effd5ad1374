// Parallel loops that either do all of their work or throw.
//
// oneTBB's own loops have a third outcome. When a task throws, oneTBB cancels every loop that is
// nested within the same outer loop or graph, and those loops return early as if they were done.
// In a batch, one output that runs out of memory would thus cut the file of another. So each loop
// here runs in a `Region`, and no other code calls oneTBB's algorithms; scripts/lint checks that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "util/memory.h"

namespace profmill {

/// The number of threads that the running job may use.
size_t worker_count();

/// For `for_each_range`. It is no template, so that oneTBB's loop is compiled only once.
void run_ranges(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body);

/// Calls `body(begin, end)` for ranges that cover [0, count), splitting those longer than `grain`.
/// If several throw, the earliest range's exception is the one rethrown, so errors are repeatable.
template <class Body>
void for_each_range(size_t count, size_t grain, const Body& body) {
  if (count <= grain) return body(size_t{0}, count);
  run_ranges(count, grain, std::cref(body));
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
