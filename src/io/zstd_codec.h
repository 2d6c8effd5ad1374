// zstd is driven directly, because Boost's filter accepts a cut file and writes no checksum.
#pragma once

#include <string>
#include <string_view>

#include "io/input_stream.h"

namespace profmill::io {

bool is_zstd(std::string_view start);

InputStream zstd_decode(InputStream stored);

/// One frame, with a checksum.
std::string zstd_compress(std::string_view bytes);

}  // namespace profmill::io
