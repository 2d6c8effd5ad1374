#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace profmill {

struct SortKey {
  uint64_t word = 0;
  std::string_view text;
  /// The caller's handle.
  uint32_t item = 0;
};

/// Sorts by `word` and then bytewise by `text`, in parallel, and overwrites the words.
///
/// Mangled names share prefixes of hundreds of bytes, which a comparison sort would read again and
/// again from all over memory. This sorts by eight bytes at a time, and goes on only among equals.
void sort_by_word_then_text(std::span<SortKey> keys);

}  // namespace profmill
