#include "io/zstd_codec.h"

#include <new>

#include <zstd.h>
#include <zstd_errors.h>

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

class ZstdProducer : public Producer {
 public:
  explicit ZstdProducer(InputStream stored) : stored_(std::move(stored)) {
    constexpr size_t longest_header = 18;
    const std::string_view start = stored_.peek(longest_header);
    const uint64_t size = ZSTD_getFrameContentSize(start.data(), start.size());
    if (size < ZSTD_CONTENTSIZE_ERROR) first_frame_size_ = size;
  }

  ~ZstdProducer() override {
    constexpr size_t largest_spare = size_t{16} << 20;
    if (!context_ || ZSTD_sizeof_DCtx(context_.get()) > largest_spare) return;
    ZSTD_DCtx_reset(context_.get(), ZSTD_reset_session_only);
    spare_decoder = std::move(context_);
  }

  size_t read(char* to, size_t size) override {
    if (!context_) {
      context_ = spare_decoder ? std::move(spare_decoder) : make_decoder();
      stored_.fill();
    }
    ZSTD_outBuffer out{to, size, 0};
    while (out.pos == 0) {
      const bool at_end = stored_.buffered().empty() && !stored_.fill();
      if (at_end && !inside_frame_) break;
      ZSTD_inBuffer in{stored_.buffered().data(), stored_.buffered().size(), 0};
      const size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
      if (has_failed(result)) {
        fail("after offset {}: the zstd data is damaged: {}", offset_, ZSTD_getErrorName(result));
      }
      stored_.consume(in.pos);
      offset_ += in.pos;
      inside_frame_ = result != 0;
      if (at_end && inside_frame_ && out.pos == 0) {
        fail("offset {}: the zstd data is cut short", offset_);
      }
    }
    return out.pos;
  }

  uint64_t size_hint() const override { return first_frame_size_; }

 private:
  InputStream stored_;
  std::shared_ptr<ZSTD_DCtx> context_;
  uint64_t first_frame_size_ = 0;
  uint64_t offset_ = 0;
  bool inside_frame_ = false;
};

}  // namespace

bool is_zstd(std::string_view start) {
  if (start.size() < sizeof(uint32_t)) return false;
  const uint32_t magic = ByteCursor(start).u32("the magic number");
  return magic == ZSTD_MAGICNUMBER ||
         (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

InputStream zstd_decode(InputStream stored) {
  return InputStream(std::make_unique<ZstdProducer>(std::move(stored)));
}

ZstdPieces::ZstdPieces() : context_(make_decoder()) {}

size_t ZstdPieces::decode(std::string_view& piece, std::string& plain) {
  const size_t start = plain.size();
  plain.resize(start + ZSTD_DStreamOutSize());
  ZSTD_inBuffer in{piece.data(), piece.size(), 0};
  ZSTD_outBuffer out{plain.data(), plain.size(), start};
  const size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
  if (has_failed(result)) fail("the zstd data is damaged: {}", ZSTD_getErrorName(result));
  piece.remove_prefix(in.pos);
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
