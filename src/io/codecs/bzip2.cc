// A bzip2 stream does not say where its blocks are. But each begins with a mark of 48 bits, and so
// does the trailer, at any bit of a byte:
//
//   BZh9 | block mark, CRC, data | block mark, CRC, data | end mark, CRC of all, padding
//
// The bits are cut at every mark. Each block gets a header and a trailer of its own, which makes it
// a stream that the library can decode by itself. The data may hold a mark by chance. The block
// before it then fails to decode, and is tried again with the bits that follow.

#include "io/codecs/bzip2.h"

#include <algorithm>
#include <bit>
#include <bitset>
#include <ios>
#include <optional>

#include <boost/iostreams/compose.hpp>
#include <boost/iostreams/copy.hpp>
#include <boost/iostreams/device/array.hpp>
#include <boost/iostreams/device/back_inserter.hpp>
#include <boost/iostreams/filter/bzip2.hpp>

#include "io/codecs/pieces.h"

namespace profmill::io {
namespace {

namespace bio = boost::iostreams;

constexpr uint64_t block_mark = 0x314159265359;
constexpr uint64_t end_mark = 0x177245385090;
constexpr size_t mark_bits = 48;
constexpr size_t crc_bits = 32;
constexpr size_t header_size = 4;
/// 900,000 symbols of at most 20 bits each, and their tables.
constexpr size_t largest_stored_block = 2'400'000;
constexpr int filter_buffer_size = 64 << 10;

/// Up to 56 bits, of which the highest comes first. Past the end there are zeros.
uint64_t bits_at(std::string_view bytes, size_t bit, size_t count) {
  uint64_t word = 0;
  if (bit / 8 < bytes.size()) bytes.copy(reinterpret_cast<char*>(&word), sizeof word, bit / 8);
  return __builtin_bswap64(word) << bit % 8 >> (64 - count);
}

bool is_header(std::string_view bytes) {
  return bytes.size() >= header_size && bytes.starts_with("BZh") && bytes[3] >= '1' &&
         bytes[3] <= '9';
}

/// The first mark that starts at or after the bit `from`.
std::optional<size_t> find_mark(std::string_view bytes, size_t from) {
  // Wherever a mark starts within a byte, it fills the next two. Few pairs of bytes fit.
  static const std::bitset<1 << 16> may_follow = [] {
    std::bitset<1 << 16> pairs;
    for (const uint64_t mark : {block_mark, end_mark}) {
      for (size_t shift = 0; shift < 8; ++shift) pairs.set(mark >> (24 + shift) & 0xffff);
    }
    return pairs;
  }();
  for (size_t byte = from / 8; byte + mark_bits / 8 <= bytes.size(); ++byte) {
    if (!may_follow[size_t{static_cast<uint8_t>(bytes[byte + 1])} << 8 |
                    static_cast<uint8_t>(bytes[byte + 2])])
      continue;
    for (size_t bit = std::max(from, 8 * byte); bit < 8 * (byte + 1); ++bit) {
      const uint64_t bits = bits_at(bytes, bit, mark_bits);
      if ((bits == block_mark || bits == end_mark) && bit + mark_bits <= 8 * bytes.size())
        return bit;
    }
  }
  return std::nullopt;
}

/// The bits from one mark to the next, or to the end of the file.
struct Stretch {
  /// The bytes that hold them, from this offset of the file.
  std::string bytes;
  uint64_t offset = 0;
  size_t first_bit = 0;
  size_t end_bit = 0;
  bool is_last = false;

  bool is_block() const { return bits_at(bytes, first_bit, mark_bits) == block_mark; }
  uint32_t crc() const {
    return static_cast<uint32_t>(bits_at(bytes, first_bit + mark_bits, crc_bits));
  }

  void append(const Stretch& next) {
    bytes.replace(end_bit / 8, std::string::npos, next.bytes);
    end_bit += next.end_bit - next.first_bit;
    is_last = next.is_last;
  }

  /// The CRC of a stream with one block is that of the block.
  std::string as_stream() const {
    constexpr size_t step = 56;
    std::string stream = "BZh9";
    uint64_t pending = 0;
    size_t pending_bits = 0;
    const auto put = [&](uint64_t value, size_t bits) {
      pending = pending << bits | value;
      for (pending_bits += bits; pending_bits >= 8; pending_bits -= 8)
        stream += static_cast<char>(pending >> (pending_bits - 8));
    };
    for (size_t bit = first_bit; bit < end_bit; bit += step) {
      const size_t count = std::min(step, end_bit - bit);
      put(bits_at(bytes, bit, count), count);
    }
    put(end_mark, mark_bits);
    put(crc(), crc_bits);
    put(0, (8 - pending_bits) % 8);
    return stream;
  }
};

/// Calls the filter directly: a stream around it would turn its exceptions into a status bit.
class BlockDecoder : public Producer {
 public:
  explicit BlockDecoder(std::shared_ptr<const Stretch> block) : block_(std::move(block)) {}

  size_t read(char* to, size_t size) override try {
    constexpr size_t longest_read = size_t{1} << 30;  // the library counts in 32 bits
    if (!filter_) {
      source_.bytes = block_->as_stream();
      filter_.emplace(false, filter_buffer_size);
    }
    const auto wanted = static_cast<std::streamsize>(std::min(size, longest_read));
    return static_cast<size_t>(std::max<std::streamsize>(0, filter_->read(source_, to, wanted)));
  } catch (const std::ios_base::failure&) {
    reject_damaged("bzip2", block_->offset);
  }

 private:
  struct Source {
    using char_type = char;
    using category = bio::source_tag;

    std::streamsize read(char* to, std::streamsize size) {
      const size_t copied = bytes.copy(to, static_cast<size_t>(size), consumed);
      consumed += copied;
      return copied == 0 ? -1 : static_cast<std::streamsize>(copied);
    }

    std::string bytes;
    size_t consumed = 0;
  };

  std::shared_ptr<const Stretch> block_;
  Source source_;
  std::optional<bio::bzip2_decompressor> filter_;
};

struct StretchPiece : Piece {
  static constexpr uint64_t usual_plain_size = 1 << 20;

  explicit StretchPiece(const std::shared_ptr<const Stretch>& bits)
      : Piece(bits->is_block() ? std::make_unique<BlockDecoder>(bits) : nullptr, usual_plain_size),
        stretch(bits) {}

  std::shared_ptr<const Stretch> stretch;
};

class Bzip2Decoder : public PieceDecoder {
 public:
  explicit Bzip2Decoder(InputStream bytes) : PieceDecoder(std::move(bytes)) {
    if (!is_bzip2(stored().peek(header_size + mark_bits / 8))) reject_damaged("bzip2", 0);
    stored().consume(header_size);
  }

 protected:
  std::unique_ptr<Piece> next_piece() override {
    std::unique_ptr<Piece> piece = PieceDecoder::next_piece();
    for (; piece && !stretch_of(*piece).is_block(); piece = PieceDecoder::next_piece())
      end_stream(stretch_of(*piece));
    if (!piece) return nullptr;

    // A block has a false mark about once in 10^8 blocks, unless its bytes are chosen to make one.
    constexpr int most_false_marks = 8;
    for (int joined = 0; stretch_of(*piece).is_last || !piece->starts_well(); ++joined) {
      auto longer = std::make_shared<Stretch>(stretch_of(*piece));
      if (longer->is_last || joined == most_false_marks) reject_damaged("bzip2", longer->offset);
      longer->append(stretch_of(*PieceDecoder::next_piece()));
      piece = std::make_unique<StretchPiece>(longer);
    }
    stream_crc_ = std::rotl(stream_crc_, 1) ^ stretch_of(*piece).crc();
    return piece;
  }

 private:
  std::unique_ptr<Piece> cut() override {
    if (stored().peek(1).empty()) return nullptr;
    std::optional<size_t> end;
    for (size_t searched = first_bit_ + mark_bits;;) {
      const std::string_view bytes = stored().buffered();
      end = find_mark(bytes, searched);
      searched = std::max(searched + mark_bits, 8 * bytes.size()) - mark_bits;
      if (end || bytes.size() > largest_stored_block || !stored().fill(filter_buffer_size)) break;
    }
    const std::string_view bytes = stored().buffered();
    Stretch stretch{.offset = stored().position(),
                    .first_bit = first_bit_,
                    .end_bit = end.value_or(8 * bytes.size()),
                    .is_last = !end};
    stretch.bytes = bytes.substr(0, (stretch.end_bit + 7) / 8);
    stored().consume(stretch.end_bit / 8);
    first_bit_ = stretch.end_bit % 8;
    if (!end && skip_padding(stored())) reject_damaged("bzip2", stretch.offset);
    return std::make_unique<StretchPiece>(std::make_shared<Stretch>(std::move(stretch)));
  }

  static const Stretch& stretch_of(const Piece& piece) {
    return *static_cast<const StretchPiece&>(piece).stretch;
  }

  /// After a trailer come zeros at most, and then the end of the file or the next stream's header.
  void end_stream(const Stretch& trailer) {
    const size_t size = (trailer.first_bit + mark_bits + crc_bits + 7) / 8;
    if (8 * size > trailer.end_bit || trailer.crc() != std::exchange(stream_crc_, 0))
      reject_damaged("bzip2", trailer.offset);
    std::string_view rest = std::string_view(trailer.bytes).substr(size);
    rest.remove_prefix(std::min(rest.find_first_not_of('\0'), rest.size()));
    if (trailer.is_last ? !rest.empty() : rest.size() != header_size || !is_header(rest))
      reject_damaged("bzip2", trailer.offset + size);
  }

  /// Where the next mark starts within the next stored byte.
  size_t first_bit_ = 0;
  uint32_t stream_crc_ = 0;
};

}  // namespace

/// "BZh" could begin a name in a text profile, so a mark must follow.
bool is_bzip2(std::string_view start) {
  return is_header(start) && find_mark(start.substr(header_size, mark_bits / 8), 0).has_value();
}

InputStream bzip2_decode(InputStream stored) {
  return InputStream(std::make_unique<Bzip2Decoder>(std::move(stored)));
}

std::string bzip2_compress(std::string_view bytes) {
  std::string stream;
  bio::copy(bio::array_source(bytes.data(), bytes.size()),
            bio::compose(bio::bzip2_compressor(), bio::back_inserter(stream)), filter_buffer_size);
  return stream;
}

}  // namespace profmill::io
