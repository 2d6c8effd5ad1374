#pragma once

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <span>
#include <string_view>

namespace profmill {

/// Asks for the first `size` bytes at `address`, up to `most`, to be brought into the cache.
inline void prefetch(const void* address, size_t size, size_t most = 512) {
  constexpr size_t cache_line = 64;
  // GCC takes a function that only prefetches for one without effect, and drops calls of it.
  asm volatile("");
  if (address == nullptr) return;
  for (size_t offset = 0; offset < std::min(size, most); offset += cache_line)
    __builtin_prefetch(static_cast<const char*>(address) + offset);
}

inline void prefetch_contents(std::string_view text) {
  prefetch(text.data(), text.size());
}

/// The `items`, for a loop that reads what they point to. That lies anywhere in memory, so it is
/// asked for a few turns ahead, if the type has a `prefetch_contents`.
template <class Item>
auto fetched_ahead(std::span<Item> items) {
  if constexpr (requires { prefetch_contents(items.front()); }) {
    return items | std::views::transform([end = items.data() + items.size()](Item& item) -> Item& {
             constexpr ptrdiff_t turns = 6;
             if constexpr (requires { prefetch_records(item); }) {
               if (end - &item > 2 * turns) prefetch_records((&item)[2 * turns]);
             }
             if (end - &item > turns) prefetch_contents((&item)[turns]);
             return item;
           });
  } else {
    return items;
  }
}

}  // namespace profmill
