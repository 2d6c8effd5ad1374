#include "io/codecs/xz.h"

#include <lzma.h>

#include <algorithm>
#include <array>
#include <new>

#include "io/codecs/pieces.h"
#include "util/byte_cursor.h"

namespace profmill::io {
namespace {

const uint8_t* bytes_of(std::string_view bytes) {
  return reinterpret_cast<const uint8_t*>(bytes.data());
}

/// Returns whether the library has reached an end. A lack of memory is no fault of the data.
bool check(lzma_ret result, uint64_t offset) {
  if (result == LZMA_MEM_ERROR) throw std::bad_alloc();
  if (result != LZMA_OK && result != LZMA_STREAM_END) reject_damaged("xz", offset);
  return result == LZMA_STREAM_END;
}

/// A chain of filters, with the options that liblzma allocates for it.
struct Filters {
  Filters() { chain.fill({LZMA_VLI_UNKNOWN, nullptr}); }
  Filters(const Filters&) = delete;
  Filters& operator=(const Filters&) = delete;
  ~Filters() { lzma_filters_free(chain.data(), nullptr); }

  std::array<lzma_filter, LZMA_FILTERS_MAX + 1> chain{};
};

/// A decoder of liblzma, which the caller sets up.
struct Coder {
  Coder() = default;
  Coder(const Coder&) = delete;
  Coder& operator=(const Coder&) = delete;
  ~Coder() { lzma_end(&stream); }

  /// As `Producer::read`. `offset` is for errors.
  size_t read(InputStream& stored, char* to, size_t size, uint64_t offset) {
    stream.next_out = reinterpret_cast<uint8_t*>(to);
    stream.avail_out = size;
    while (!has_ended && stream.avail_out == size) {
      // At the end of the stored bytes, the library reports that it cannot go on.
      const std::string_view bytes = stored.next_bytes();
      stream.next_in = bytes_of(bytes);
      stream.avail_in = bytes.size();
      has_ended = check(lzma_code(&stream, LZMA_RUN), offset);
      stored.consume(bytes.size() - stream.avail_in);
    }
    return size - stream.avail_out;
  }

  lzma_stream stream = LZMA_STREAM_INIT;
  bool has_ended = false;
};

/// Decoding a block fills in the sizes that its header leaves out.
struct BlockHeader {
  uint64_t offset = 0;
  Filters filters;
  lzma_block block{};
};

class BlockDecoder : public Producer {
 public:
  BlockDecoder(std::shared_ptr<BlockHeader> header, InputStream& stored)
      : header_(std::move(header)), stored_(stored) {}
  BlockDecoder(std::shared_ptr<BlockHeader> header, Buffer stored)
      : header_(std::move(header)), own_(std::move(stored)), stored_(own_) {}

  size_t read(char* to, size_t size) override {
    if (coder_.stream.internal == nullptr)
      check(lzma_block_decoder(&coder_.stream, &header_->block), header_->offset);
    return coder_.read(stored_, to, size, header_->offset);
  }

 private:
  std::shared_ptr<BlockHeader> header_;
  InputStream own_{Buffer()};
  InputStream& stored_;
  Coder coder_;
};

/// A file is a series of streams, each a header, blocks, an index of their sizes, and a footer.
class XzDecoder : public PieceDecoder {
 public:
  explicit XzDecoder(InputStream bytes) : PieceDecoder(std::move(bytes)) {}

 private:
  std::unique_ptr<Piece> cut() override {
    if (const std::shared_ptr<BlockHeader> decoded = std::move(unsized_)) add_to_index(*decoded);
    for (;; end_stream()) {
      if (!index_ && !skip_padding(stored())) return nullptr;
      if (!index_) begin_stream();
      if (need(1).front() != '\0') return cut_block();
    }
  }

  std::string_view need(size_t size) {
    if (stored().peek(size).size() < size) reject_damaged("xz", stored().position());
    return stored().buffered().substr(0, size);
  }

  void begin_stream() {
    check(lzma_stream_header_decode(&flags_, bytes_of(need(LZMA_STREAM_HEADER_SIZE))),
          stored().position());
    stored().consume(LZMA_STREAM_HEADER_SIZE);
    index_.reset(lzma_index_hash_init(nullptr, nullptr));
    if (!index_) throw std::bad_alloc();
  }

  std::unique_ptr<Piece> cut_block() {
    const auto header = std::make_shared<BlockHeader>();
    header->offset = stored().position();
    lzma_block& block = header->block;
    block.version = 1;
    block.check = flags_.check;
    block.filters = header->filters.chain.data();
    block.header_size = lzma_block_header_size_decode(*bytes_of(need(1)));
    check(lzma_block_header_decode(&block, nullptr, bytes_of(need(block.header_size))),
          header->offset);
    stored().consume(block.header_size);

    // A size that is left out reads as the largest number.
    if (std::max(block.compressed_size, block.uncompressed_size) > largest_piece) {
      unsized_ = header;
      return std::make_unique<Piece>(std::make_unique<BlockDecoder>(header, stored()));
    }
    add_to_index(*header);
    Buffer bytes;
    bytes.append(need(lzma_block_total_size(&block) - block.header_size));
    stored().consume(bytes.size());
    return std::make_unique<Piece>(std::make_unique<BlockDecoder>(header, std::move(bytes)),
                                   block.uncompressed_size);
  }

  void add_to_index(const BlockHeader& header) {
    check(lzma_index_hash_append(index_.get(), lzma_block_unpadded_size(&header.block),
                                 header.block.uncompressed_size),
          header.offset);
  }

  void end_stream() {
    const uint64_t offset = stored().position();
    for (bool has_ended = false; !has_ended;) {
      const std::string_view bytes = stored().next_bytes();
      size_t used = 0;
      has_ended =
          check(lzma_index_hash_decode(index_.get(), bytes_of(bytes), &used, bytes.size()), offset);
      stored().consume(used);
    }
    lzma_stream_flags footer{};
    check(lzma_stream_footer_decode(&footer, bytes_of(need(LZMA_STREAM_HEADER_SIZE))), offset);
    check(lzma_stream_flags_compare(&flags_, &footer), offset);
    if (footer.backward_size != lzma_index_hash_size(index_.get())) reject_damaged("xz", offset);
    stored().consume(LZMA_STREAM_HEADER_SIZE);
    index_.reset();
  }

  struct EndIndex {
    void operator()(lzma_index_hash* index) const { lzma_index_hash_end(index, nullptr); }
  };

  lzma_stream_flags flags_{};
  /// Null between streams.
  std::unique_ptr<lzma_index_hash, EndIndex> index_;
  /// The last block, if it was decoded in sequence and is not in the index yet.
  std::shared_ptr<BlockHeader> unsized_;
};

class ZipLzmaDecoder : public Producer {
 public:
  ZipLzmaDecoder(InputStream stored, uint64_t plain_size)
      : stored_(std::move(stored)), size_left_(plain_size) {
    constexpr size_t usual_header_size = 9;
    ByteCursor header(stored_.peek(usual_header_size));
    header.u16("the version of LZMA");
    const std::string_view properties =
        header.bytes(header.u16("the size of LZMA's properties"), "LZMA's properties");
    Filters filters;
    filters.chain[0].id = LZMA_FILTER_LZMA1;
    check(lzma_properties_decode(filters.chain.data(), nullptr, bytes_of(properties),
                                 properties.size()),
          0);
    // The dictionary need not be larger than the data, whatever a damaged header says.
    uint32_t& dictionary = static_cast<lzma_options_lzma*>(filters.chain[0].options)->dict_size;
    dictionary = static_cast<uint32_t>(std::min<uint64_t>(dictionary, plain_size));
    check(lzma_raw_decoder(&coder_.stream, filters.chain.data()), 0);
    stored_.consume(header.offset());
  }

  size_t read(char* to, size_t size) override {
    if (size_left_ == 0) return 0;
    size = coder_.read(stored_, to, std::min(size, size_left_), 0);
    size_left_ -= size;
    return size;
  }

 private:
  InputStream stored_;
  uint64_t size_left_;
  Coder coder_;
};

}  // namespace

bool is_xz(std::string_view start) {
  using namespace std::string_view_literals;
  return start.starts_with("\xfd\x37zXZ\0"sv);
}

InputStream xz_decode(InputStream stored) {
  return InputStream(std::make_unique<XzDecoder>(std::move(stored)));
}

InputStream zip_lzma_decode(InputStream stored, uint64_t plain_size) {
  return InputStream(std::make_unique<ZipLzmaDecoder>(std::move(stored), plain_size));
}

std::string xz_compress(std::string_view bytes) {
  std::string stream(lzma_stream_buffer_bound(bytes.size()), '\0');
  size_t size = 0;
  if (lzma_easy_buffer_encode(LZMA_PRESET_DEFAULT, LZMA_CHECK_CRC32, nullptr, bytes_of(bytes),
                              bytes.size(), reinterpret_cast<uint8_t*>(stream.data()), &size,
                              stream.size()) != LZMA_OK)
    throw std::bad_alloc();  // with room for the worst case, nothing else can fail
  stream.resize(size);
  return stream;
}

}  // namespace profmill::io
