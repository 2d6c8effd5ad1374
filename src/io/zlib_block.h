// zlib streams of known size, which LLVM's formats use inside a file.
#pragma once

#include <cstdint>
#include <string_view>

#include "util/buffer.h"
#include "util/byte_cursor.h"

namespace profmill::io {

/// Reads `stored_size` bytes, which must inflate to exactly `plain_size`.
Buffer inflate_block(ByteCursor& in, uint64_t stored_size, uint64_t plain_size);

/// At the highest level, as LLVM does it.
Buffer deflate_block(std::string_view plain);

}  // namespace profmill::io
