#pragma once

#include <algorithm>
#include <cstddef>

namespace profmill {

/// Asks for the first `size` bytes at `address`, up to `most`, to be brought into the cache.
inline void prefetch(const void* address, size_t size, size_t most = 512) {
  constexpr size_t cache_line = 64;
  if (address == nullptr) return;
  for (size_t offset = 0; offset < std::min(size, most); offset += cache_line)
    __builtin_prefetch(static_cast<const char*>(address) + offset);
}

}  // namespace profmill
