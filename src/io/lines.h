#pragma once

#include <string_view>

#include "io/input_stream.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::io {

/// Calls `visit` with each line, without its end, while only a block is in memory. Adds the line's
/// number to any Error that it throws.
template <class Visit>
void for_each_line(InputStream& stream, const Visit& visit) {
  for (size_t number = 1; !stream.next_bytes().empty(); ++number) {
    size_t end = stream.buffered().find('\n');
    while (end == std::string_view::npos) {
      const size_t searched = stream.buffered().size();
      if (searched > longest_line) fail("line {}: the line is over the limit of 64 MiB", number);
      end =
          stream.fill(InputStream::cache_sized) ? stream.buffered().find('\n', searched) : searched;
    }
    std::string_view line = stream.buffered().substr(0, end);
    consume(line, byte_order_mark);
    try {
      visit(line);
    } catch (const Error& error) {
      fail("line {}: {}", number, error.what());
    }
    stream.consume(std::min(end + 1, stream.buffered().size()));
  }
}

}  // namespace profmill::io
