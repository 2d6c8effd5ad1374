// zstd is driven directly, because Boost's filter accepts a cut file and writes no checksum.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/input_stream.h"

struct ZSTD_DCtx_s;

namespace profmill::io {

bool is_zstd(std::string_view start);

InputStream zstd_decode(InputStream stored);

/// Decodes a stream that arrives in pieces, and whose last frame need not end.
class ZstdPieces {
 public:
  ZstdPieces();

  /// Decodes some of `piece`, removing that, and returns how many bytes it appended to `plain`.
  /// Call it until the piece is empty and nothing is appended.
  size_t decode(std::string_view& piece, std::string& plain);

 private:
  std::shared_ptr<ZSTD_DCtx_s> context_;
};

/// One frame, with a checksum.
std::string zstd_compress(std::string_view bytes);

}  // namespace profmill::io
