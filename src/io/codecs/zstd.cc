#include "io/codecs/zstd.h"

#include <algorithm>
#include <new>

#include <zstd.h>
#include <zstd_errors.h>

#include "io/codecs/pieces.h"
#include "util/byte_cursor.h"
#include "util/fail.h"

namespace profmill::io {
namespace {

/// Whether a result of libzstd is an error. A lack of memory is thrown, since the data may be
/// sound.
bool has_failed(size_t result) {
  if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) throw std::bad_alloc();
  return ZSTD_isError(result) != 0;
}

std::shared_ptr<ZSTD_DCtx> make_decoder() {
  std::shared_ptr<ZSTD_DCtx> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax,
                         ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  return context;
}

/// Making a decoder and its window costs as much as decoding a small file, so each thread keeps the
/// last one that it used.
thread_local std::shared_ptr<ZSTD_DCtx> spare_decoder;

/// 0 if the frame does not say.
uint64_t plain_size_of(std::string_view frame) {
  const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  return size < ZSTD_CONTENTSIZE_ERROR ? size : 0;
}

/// 0 unless `bytes` start with a whole frame.
size_t stored_size_of(std::string_view bytes) {
  const size_t size = ZSTD_findFrameCompressedSize(bytes.data(), bytes.size());
  return ZSTD_isError(size) != 0 ? 0 : size;
}

class FrameDecoder : public Producer {
 public:
  /// For the next frame of the stream.
  explicit FrameDecoder(InputStream& stored) : stored_(stored) {}
  /// For whole frames, which lay at this offset.
  FrameDecoder(Buffer frames, uint64_t offset)
      : own_(std::move(frames)), stored_(own_), base_(offset) {}

  ~FrameDecoder() override {
    constexpr size_t largest_spare = size_t{16} << 20;
    if (!context_ || ZSTD_sizeof_DCtx(context_.get()) > largest_spare) return;
    ZSTD_DCtx_reset(context_.get(), ZSTD_reset_session_only);
    spare_decoder = std::move(context_);
  }

  size_t read(char* to, size_t size) override {
    if (!context_) {
      context_ = spare_decoder ? std::move(spare_decoder) : make_decoder();
      // With all of a frame at hand, the library decodes it straight into `to`.
      stored_.peek(std::min(size, InputStream::block_size));
    }
    ZSTD_outBuffer out{to, size, 0};
    while (out.pos == 0 && (inside_frame_ || !own_.buffered().empty())) {
      const std::string_view bytes = stored_.next_bytes();
      const uint64_t offset = base_ + stored_.position();
      ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
      const size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
      if (has_failed(result))
        fail("after offset {}: the zstd data is damaged: {}", offset, ZSTD_getErrorName(result));
      stored_.consume(in.pos);
      inside_frame_ = result != 0;
      if (bytes.empty() && inside_frame_ && out.pos == 0)
        fail("offset {}: the zstd data is cut short", offset);
    }
    return out.pos;
  }

 private:
  InputStream own_{Buffer()};
  InputStream& stored_;
  uint64_t base_ = 0;
  std::shared_ptr<ZSTD_DCtx> context_;
  bool inside_frame_ = true;
};

class ZstdDecoder : public PieceDecoder {
 public:
  explicit ZstdDecoder(InputStream bytes) : PieceDecoder(std::move(bytes)) {
    constexpr size_t longest_header = 18;
    first_frame_size_ = plain_size_of(stored().peek(longest_header));
  }

  uint64_t size_hint() const override { return first_frame_size_; }

 private:
  /// Most files are a single frame, which is best decoded as it is read. So the first frame always
  /// is, and so is any that is too large to hold.
  std::unique_ptr<Piece> cut() override {
    if (!skip_padding(stored())) return nullptr;
    constexpr size_t worth_a_task = 256 << 10;
    constexpr uint64_t typical_ratio = 8;
    const uint64_t offset = stored().position();
    Buffer frames;
    uint64_t plain_size = 0;
    while (offset > 0 && frames.size() < worth_a_task) {
      const std::string_view frame = next_frame();
      if (frame.empty()) break;
      const uint64_t stated = std::min(plain_size_of(frame), largest_piece);
      plain_size += stated > 0 ? stated : typical_ratio * frame.size();
      frames.append(frame);
      stored().consume(frame.size());
    }
    if (frames.size() == 0)
      return std::make_unique<Piece>(std::make_unique<FrameDecoder>(stored()));
    return std::make_unique<Piece>(std::make_unique<FrameDecoder>(std::move(frames), offset),
                                   plain_size);
  }

  /// Empty if it is large or damaged, or if there is none.
  std::string_view next_frame() {
    constexpr size_t largest_stored_frame = 16 << 20;
    for (;;) {
      const std::string_view bytes = stored().buffered();
      const size_t size = stored_size_of(bytes);
      if (size > 0 || bytes.size() >= largest_stored_frame || !stored().fill())
        return stored().buffered().substr(0, size);
    }
  }

  uint64_t first_frame_size_ = 0;
};

}  // namespace

bool is_zstd(std::string_view start) {
  if (start.size() < sizeof(uint32_t)) return false;
  const uint32_t magic = ByteCursor(start).u32("the magic number");
  return magic == ZSTD_MAGICNUMBER ||
         (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

uint64_t zstd_size_of(std::string_view file) {
  return stored_size_of(file) == file.size() ? plain_size_of(file) : 0;
}

InputStream zstd_decode(InputStream stored) {
  return InputStream(std::make_unique<ZstdDecoder>(std::move(stored)));
}

ZstdFeed::ZstdFeed() : context_(make_decoder()) {}

size_t ZstdFeed::decode(std::string_view& portion, std::string& plain) {
  const size_t start = plain.size();
  plain.resize(start + ZSTD_DStreamOutSize());
  ZSTD_inBuffer in{portion.data(), portion.size(), 0};
  ZSTD_outBuffer out{plain.data(), plain.size(), start};
  const size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
  if (has_failed(result)) fail("the zstd data is damaged: {}", ZSTD_getErrorName(result));
  portion.remove_prefix(in.pos);
  plain.resize(out.pos);
  return out.pos - start;
}

std::string zstd_compress(std::string_view bytes) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const size_t size =
      ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
  if (has_failed(size)) fail("zstd cannot compress it: {}", ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

}  // namespace profmill::io
