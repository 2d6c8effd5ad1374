#include "io/codec.h"

#include <ios>
#include <new>
#include <string>
#include <vector>

#include <boost/iostreams/compose.hpp>
#include <boost/iostreams/copy.hpp>
#include <boost/iostreams/device/array.hpp>
#include <boost/iostreams/device/back_inserter.hpp>
#include <boost/iostreams/filter/bzip2.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <zlib.h>

#include "io/zstd_codec.h"
#include "util/fail.h"
#include "util/parallel.h"

namespace profmill::io {
namespace {

namespace bio = boost::iostreams;
using namespace std::string_view_literals;

/// Fixed, so that the bytes written do not depend on the number of threads, and as small as the
/// codec's own window allows, so that a small output fills several.
size_t frame_size_of(Codec codec) {
  if (codec == Codec::bzip2) return 890'000;
  return size_t{codec == Codec::gzip ? 1U : 4U} << 20;
}

constexpr int filter_buffer_size = 64 << 10;

/// Presents a stream as a Boost.Iostreams device.
struct StreamDevice {
  using char_type = char;
  using category = bio::source_tag;

  std::streamsize read(char* to, std::streamsize size) {
    const size_t copied = stream.read(to, static_cast<size_t>(size));
    offset += copied;
    return copied == 0 ? -1 : static_cast<std::streamsize>(copied);
  }

  InputStream stream;
  uint64_t offset = 0;
};

/// Calls the filter directly: a stream around it would turn its exceptions into a status bit.
template <class Filter>
class FilterProducer : public Producer {
 public:
  FilterProducer(const char* name, Filter filter, InputStream stored)
      : name_(name), filter_(std::move(filter)), device_{std::move(stored)} {}

  size_t read(char* to, size_t size) override try {
    constexpr size_t longest_read = size_t{1} << 30;  // zlib and bzip2 count in 32 bits
    const auto wanted = static_cast<std::streamsize>(std::min(size, longest_read));
    return static_cast<size_t>(std::max<std::streamsize>(0, filter_.read(device_, to, wanted)));
  } catch (const std::ios_base::failure&) {
    fail("before offset {}: the {} data is cut short or damaged", device_.offset, name_);
  }

 private:
  const char* name_;
  Filter filter_;
  StreamDevice device_;
};

template <class Filter>
InputStream filtered(const char* name, Filter filter, InputStream stored) {
  return InputStream(
      std::make_unique<FilterProducer<Filter>>(name, std::move(filter), std::move(stored)));
}

template <class Filter>
std::string compress_with(const Filter& filter, std::string_view bytes) {
  std::string frame;
  bio::copy(bio::array_source(bytes.data(), bytes.size()),
            bio::compose(filter, bio::back_inserter(frame)), filter_buffer_size);
  return frame;
}

std::string compress_frame(Codec codec, std::string_view bytes) {
  switch (codec) {
    case Codec::gzip:
      return compress_with(bio::gzip_compressor(), bytes);
    case Codec::bzip2:
      return compress_with(bio::bzip2_compressor(), bytes);
    case Codec::xz:
      return compress_with(bio::lzma_compressor(), bytes);
    case Codec::zstd:
      return zstd_compress(bytes);
    case Codec::none:
      break;
  }
  return std::string(bytes);
}

}  // namespace

Codec codec_of_content(std::string_view start) {
  if (start.starts_with("\x1f\x8b")) return Codec::gzip;
  if (start.starts_with("\xfd\x37zXZ\0"sv)) return Codec::xz;
  if (is_zstd(start)) return Codec::zstd;
  // "BZh" could begin a name in a text profile, so the mark of a block or of the end must follow.
  if (start.starts_with("BZh") && start.size() >= 10 &&
      (start.substr(4, 6) == "1AY&SY" || start.substr(4, 6) == "\x17rE8P\x90")) {
    return Codec::bzip2;
  }
  return Codec::none;
}

std::string_view suffix_of(Codec codec) {
  switch (codec) {
    case Codec::gzip:
      return ".gz";
    case Codec::bzip2:
      return ".bz2";
    case Codec::xz:
      return ".xz";
    case Codec::zstd:
      return ".zst";
    case Codec::none:
      break;
  }
  return "";
}

Codec codec_of_path(std::string_view path) {
  for (const Codec codec : {Codec::gzip, Codec::bzip2, Codec::xz, Codec::zstd}) {
    if (path.ends_with(suffix_of(codec))) return codec;
  }
  return Codec::none;
}

std::string_view without_codec_suffix(std::string_view path) {
  return path.substr(0, path.size() - suffix_of(codec_of_path(path)).size());
}

Decoded decode(InputStream stored) {
  constexpr size_t longest_magic = 10;
  const Codec codec = codec_of_content(stored.peek(longest_magic));
  switch (codec) {
    case Codec::gzip:
      return {filtered("gzip",
                       bio::gzip_decompressor(bio::gzip::default_window_bits, filter_buffer_size),
                       std::move(stored)),
              codec};
    case Codec::bzip2:
      return {
          filtered("bzip2", bio::bzip2_decompressor(false, filter_buffer_size), std::move(stored)),
          codec};
    case Codec::xz:
      return {filtered("xz", bio::lzma_decompressor(filter_buffer_size), std::move(stored)), codec};
    case Codec::zstd:
      return {zstd_decode(std::move(stored)), codec};
    case Codec::none:
      break;
  }
  return {std::move(stored), codec};
}

void CompressingSink::write(std::string_view bytes) {
  if (codec_ == Codec::none) return next_.write(bytes);
  const size_t round_size = 2 * frame_size_of(codec_) * worker_count();
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, round_size - pending_.size());
    pending_.append(piece);
    bytes.remove_prefix(piece.size());
    if (pending_.size() == round_size) write_frames();
  }
}

void CompressingSink::write_header_last(size_t header_size, const WriteBody& write_body) {
  if (codec_ == Codec::none) return next_.write_header_last(header_size, write_body);
  Sink::write_header_last(header_size, write_body);
}

void CompressingSink::finish() {
  if (codec_ != Codec::none && (pending_.size() > 0 || !wrote_frame_)) write_frames();
}

void CompressingSink::write_frames() {
  const size_t frame_size = frame_size_of(codec_);
  std::vector<std::string> frames(
      std::max<size_t>(1, (pending_.size() + frame_size - 1) / frame_size));
  for_each_index(frames.size(), 1, [&](size_t i) {
    frames[i] = compress_frame(codec_, pending_.view().substr(i * frame_size, frame_size));
  });
  for (const std::string& frame : frames) next_.write(frame);
  pending_.truncate(0);
  wrote_frame_ = true;
}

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
