#pragma once

#include <string>
#include <string_view>

#include "io/input_stream.h"

namespace profmill::io {

bool is_bzip2(std::string_view start);

/// Decodes the blocks on every core.
InputStream bzip2_decode(InputStream stored);

std::string bzip2_compress(std::string_view bytes);

}  // namespace profmill::io
