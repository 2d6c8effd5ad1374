// Deflate, in its three wrappings: gzip, zlib and none. ISA-L decodes streams, and libdeflate does
// whatever is in memory whole. Both are nearly three times as fast as zlib.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/input_stream.h"
#include "util/byte_cursor.h"

namespace profmill::io {

bool is_gzip(std::string_view start);

InputStream gzip_decode(InputStream stored);
std::string gzip_compress(std::string_view bytes);

/// Without a wrapping or a checksum, as in a zip file.
InputStream bare_inflate(InputStream stored);
std::string bare_deflate(std::string_view bytes);

/// The checksum of gzip and zip. `so_far` is that of the bytes before.
uint32_t crc32_of(std::string_view bytes, uint32_t so_far = 0);

/// Reads `stored_size` bytes of zlib data, which must inflate to exactly `plain_size`.
Buffer inflate_block(ByteCursor& in, uint64_t stored_size, uint64_t plain_size);

/// One zlib stream, compressed on every core. Its bytes do not depend on their number.
Buffer deflate_block(std::string_view plain);

}  // namespace profmill::io
