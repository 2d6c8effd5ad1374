#include "io/zlib_block.h"

#include <new>

#include <zlib.h>

namespace profmill::io {

Buffer inflate_block(ByteCursor& in, uint64_t stored_size, uint64_t plain_size) {
  constexpr uint64_t best_possible_ratio = 1032;
  const ByteCursor start = in;
  const std::string_view stored = in.bytes(stored_size, "compressed data");
  if (plain_size / best_possible_ratio > stored_size) {
    start.reject("{} compressed bytes cannot hold the stated {}", stored_size, plain_size);
  }
  Buffer plain;
  uLongf size = plain_size;
  const int status = uncompress(reinterpret_cast<Bytef*>(plain.spare(plain_size)), &size,
                                reinterpret_cast<const Bytef*>(stored.data()), stored.size());
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status != Z_OK || size != plain_size) start.reject("the zlib data is damaged");
  plain.commit(size);
  return plain;
}

Buffer deflate_block(std::string_view plain) {
  Buffer stored;
  uLongf size = compressBound(plain.size());
  if (compress2(reinterpret_cast<Bytef*>(stored.spare(size)), &size,
                reinterpret_cast<const Bytef*>(plain.data()), plain.size(),
                Z_BEST_COMPRESSION) != Z_OK) {
    throw std::bad_alloc();  // with room for the worst case, nothing else can fail
  }
  stored.commit(size);
  return stored;
}

}  // namespace profmill::io
