#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace profmill {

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
