// Helpers for loops whose speed depends on how they reach memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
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
/// asked for a few turns ahead, if the type has a `prefetch_contents`. Where that must itself
/// follow a pointer, `prefetch_pointers` comes earlier still.
template <class Item>
auto fetched_ahead(std::span<Item> items) {
  if constexpr (requires { prefetch_contents(items.front()); }) {
    return std::views::iota(size_t{0}, items.size()) |
           std::views::transform([items](size_t i) -> Item& {
             constexpr size_t turns = 6;
             if constexpr (requires { prefetch_pointers(items[i]); }) {
               if (i + 2 * turns < items.size()) prefetch_pointers(items[i + 2 * turns]);
             }
             if (i + turns < items.size()) prefetch_contents(items[i + turns]);
             return items[i];
           });
  } else {
    return items;
  }
}

/// The eight bytes there, the first one lowest.
inline uint64_t word_at(const char* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// A place for `key` in a table of 2^bits. Multiplying by the golden ratio separates similar keys.
inline size_t spread(uint64_t key, unsigned bits) {
  return key * 0x9e3779b97f4a7c15 >> (64 - bits);
}

}  // namespace profmill
