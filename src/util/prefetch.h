#pragma once

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <span>

namespace profmill {

/// Asks for the first `size` bytes at `address`, up to `most`, to be brought into the cache.
inline void prefetch(const void* address, size_t size, size_t most = 512) {
  constexpr size_t cache_line = 64;
  if (address == nullptr) return;
  for (size_t offset = 0; offset < std::min(size, most); offset += cache_line)
    __builtin_prefetch(static_cast<const char*>(address) + offset);
}

/// The `items`, for a loop that reads what they point to. That lies anywhere in memory, so it is
/// asked for a few turns ahead, if the type has a `prefetch_contents`.
template <class Item>
auto fetched_ahead(std::span<Item> items) {
  if constexpr (requires { prefetch_contents(items.front()); }) {
    return items | std::views::transform([end = items.data() + items.size()](Item& item) -> Item& {
             constexpr ptrdiff_t turns = 6;
             if (end - &item > turns) prefetch_contents((&item)[turns]);
             return item;
           });
  } else {
    return items;
  }
}

}  // namespace profmill
