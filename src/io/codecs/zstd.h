// zstd is driven directly, because Boost's filter accepts a cut file and writes no checksum.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/input_stream.h"

struct ZSTD_DCtx_s;

namespace profmill::io {

bool is_zstd(std::string_view start);

/// The plain size of a whole file, if it is one frame that states its size; else 0.
uint64_t zstd_size_of(std::string_view file);

/// Several frames are decoded on every core.
InputStream zstd_decode(InputStream stored);

/// Decodes a stream that arrives in portions, and whose last frame need not end.
class ZstdFeed {
 public:
  ZstdFeed();

  /// Decodes some of `portion`, removing that, and returns how many bytes it appended to `plain`.
  /// Call it until the portion is empty and nothing is appended.
  size_t decode(std::string_view& portion, std::string& plain);

 private:
  std::shared_ptr<ZSTD_DCtx_s> context_;
};

/// One frame, with a checksum.
std::string zstd_compress(std::string_view bytes);

}  // namespace profmill::io
