#include "io/codecs/deflate.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <algorithm>
#include <new>

#include <zlib.h>

#include "io/codecs/pieces.h"
#include "io/sink.h"

namespace profmill::io {
namespace {

class Inflater : public Producer {
 public:
  Inflater(InputStream stored, bool is_gzip) : stored_(std::move(stored)), is_gzip_(is_gzip) {
    isal_inflate_init(state_.get());
    begin_member();
  }

  size_t read(char* to, size_t size) override {
    constexpr size_t longest = size_t{1} << 30;  // the library counts in 32 bits
    size = std::min(size, longest);
    inflate_state& state = *state_;
    state.next_out = reinterpret_cast<uint8_t*>(to);
    state.avail_out = static_cast<uint32_t>(size);
    while (state.avail_out == size) {
      if (state.block_state == ISAL_BLOCK_FINISH) {
        if (!is_gzip_ || !skip_padding(stored_)) break;
        isal_inflate_reset(&state);
        begin_member();
      }
      const std::string_view bytes = stored_.next_bytes().substr(0, longest);
      const int result = with_input(bytes, isal_inflate);
      if (result != ISAL_DECOMP_OK ||
          (bytes.empty() && state.avail_out == size && state.block_state != ISAL_BLOCK_FINISH))
        reject();
    }
    return size - state.avail_out;
  }

 private:
  /// The library's own reading of the header forgets its place if the header comes in two parts.
  void begin_member() {
    if (!is_gzip_) return;
    if (!is_gzip(stored_.peek(2))) reject();
    isal_gzip_header header{};
    for (int result = ISAL_END_INPUT; result != ISAL_DECOMP_OK;) {
      const std::string_view bytes = stored_.next_bytes();
      if (result != ISAL_END_INPUT || bytes.empty()) reject();
      result = with_input(bytes.substr(0, InputStream::block_size), [&](inflate_state* state) {
        return isal_read_gzip_header(state, &header);
      });
    }
    state_->crc_flag = ISAL_GZIP_NO_HDR_VER;
  }

  template <class Call>
  int with_input(std::string_view bytes, const Call& call) {
    state_->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(bytes.data()));
    state_->avail_in = static_cast<uint32_t>(bytes.size());
    const int result = call(state_.get());
    if (result >= 0) stored_.consume(bytes.size() - state_->avail_in);
    return result;
  }

  [[noreturn]] void reject() const {
    reject_damaged(is_gzip_ ? "gzip" : "deflate", stored_.position());
  }

  InputStream stored_;
  bool is_gzip_;
  std::unique_ptr<inflate_state> state_ = std::make_unique_for_overwrite<inflate_state>();
};

std::string compress(std::string_view bytes, decltype(&libdeflate_gzip_compress) in_wrapping) {
  constexpr int usual_level = 6;
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(usual_level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  std::string stored(libdeflate_gzip_compress_bound(compressor.get(), bytes.size()), '\0');
  stored.resize(
      in_wrapping(compressor.get(), bytes.data(), bytes.size(), stored.data(), stored.size()));
  return stored;
}

/// Changes whole deflate data so that more can follow it. libdeflate marks its last block as final
/// and does not say where that starts, so zlib walks the blocks to find out.
void leave_open(std::string& stored) {
  constexpr int unused_bits = 7;
  constexpr int in_last_block = 64;
  constexpr int after_block = 128;
  z_stream stream{};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> ending(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<Bytef*>(stored.data());
  stream.avail_in = static_cast<uInt>(stored.size());
  const auto bits_read = [&] {
    return 8 * stream.total_in - static_cast<size_t>(stream.data_type & unused_bits);
  };
  size_t last_block = 0;
  for (Buffer ignored;
       (stream.data_type & after_block) == 0 || (stream.data_type & in_last_block) == 0;) {
    if ((stream.data_type & after_block) != 0) last_block = bits_read();
    stream.avail_out = InputStream::cache_sized;
    stream.next_out = reinterpret_cast<Bytef*>(ignored.spare(stream.avail_out));
    if (inflate(&stream, Z_BLOCK) != Z_OK) throw std::bad_alloc();  // nothing else can fail
  }
  stored[last_block / 8] = static_cast<char>(stored[last_block / 8] ^ 1 << last_block % 8);
  // An empty stored block brings the data to a whole byte: three zero bits, padding and its size.
  stored.resize((bits_read() + 3 + 7) / 8, '\0');
  stored.append("\0\0\xff\xff", 4);
}

}  // namespace

bool is_gzip(std::string_view start) {
  return start.starts_with("\x1f\x8b");
}

InputStream gzip_decode(InputStream stored) {
  return InputStream(std::make_unique<Inflater>(std::move(stored), true));
}

std::string gzip_compress(std::string_view bytes) {
  return compress(bytes, libdeflate_gzip_compress);
}

InputStream bare_inflate(InputStream stored) {
  return InputStream(std::make_unique<Inflater>(std::move(stored), false));
}

std::string bare_deflate(std::string_view bytes) {
  return compress(bytes, libdeflate_deflate_compress);
}

uint32_t crc32_of(std::string_view bytes, uint32_t so_far) {
  return bytes.empty() ? so_far : libdeflate_crc32(so_far, bytes.data(), bytes.size());
}

Buffer inflate_block(ByteCursor& in, uint64_t stored_size, uint64_t plain_size) {
  constexpr uint64_t best_possible_ratio = 1032;
  const ByteCursor start = in;
  const std::string_view stored = in.bytes(stored_size, "compressed data");
  if (plain_size / best_possible_ratio > stored_size) {
    start.reject("{} compressed bytes cannot hold the stated {}", stored_size, plain_size);
  }
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)>
      decompressor(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!decompressor) throw std::bad_alloc();
  Buffer plain;
  if (libdeflate_zlib_decompress(decompressor.get(), stored.data(), stored.size(),
                                 plain.spare(plain_size), plain_size,
                                 nullptr) != LIBDEFLATE_SUCCESS)
    start.reject("the zlib data is damaged");
  plain.commit(plain_size);
  return plain;
}

Buffer deflate_block(std::string_view plain) {
  constexpr size_t piece_size = size_t{1} << 20;
  constexpr std::string_view zlib_header = "\x78\x9c";
  BufferSink stored;
  stored.write(zlib_header);
  const size_t pieces = std::max<size_t>(1, (plain.size() + piece_size - 1) / piece_size);
  write_in_order(
      pieces,
      [&](size_t i, Buffer& out) {
        std::string piece = bare_deflate(plain.substr(i * piece_size, piece_size));
        if (i + 1 < pieces) leave_open(piece);
        out.append(piece);
      },
      stored);
  stored.bytes.append_u32(__builtin_bswap32(libdeflate_adler32(1, plain.data(), plain.size())));
  return std::move(stored.bytes);
}

}  // namespace profmill::io
