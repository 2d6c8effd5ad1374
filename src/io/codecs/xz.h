// liblzma is driven directly, because Boost's filter uses one thread and refuses large
// dictionaries.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/input_stream.h"

namespace profmill::io {

bool is_xz(std::string_view start);

/// Blocks that state their sizes, as those of `xz -T` do, are decoded on every core.
InputStream xz_decode(InputStream stored);

/// LZMA as a zip file stores it. The data need not have an end mark, so its size must be known.
InputStream zip_lzma_decode(InputStream stored, uint64_t plain_size);

/// One stream of one block, which states its sizes.
std::string xz_compress(std::string_view bytes);

}  // namespace profmill::io
