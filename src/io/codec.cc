#include "io/codec.h"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "io/codecs/bzip2.h"
#include "io/codecs/deflate.h"
#include "io/codecs/xz.h"
#include "io/codecs/zstd.h"
#include "util/parallel.h"

namespace profmill::io {
namespace {

struct CodecRow {
  Codec codec;
  std::string_view suffix;
  bool (*recognises)(std::string_view start);
  InputStream (*decode)(InputStream stored);
  std::string (*compress_frame)(std::string_view bytes);
  /// Fixed, so that the bytes written do not depend on the number of threads, and as small as the
  /// codec's own window allows, so that a small output fills several.
  size_t frame_size;
};

constexpr auto table = std::to_array<CodecRow>({
    {Codec::gzip, ".gz", is_gzip, gzip_decode, gzip_compress, 1 << 20},
    {Codec::bzip2, ".bz2", is_bzip2, bzip2_decode, bzip2_compress, 890'000},
    {Codec::xz, ".xz", is_xz, xz_decode, xz_compress, 4 << 20},
    {Codec::zstd, ".zst", is_zstd, zstd_decode, zstd_compress, 4 << 20},
});

const CodecRow& row_of(Codec codec) {
  return *std::ranges::find(table, codec, &CodecRow::codec);
}

}  // namespace

Codec codec_of_content(std::string_view start) {
  for (const CodecRow& row : table) {
    if (row.recognises(start)) return row.codec;
  }
  return Codec::none;
}

std::string_view suffix_of(Codec codec) {
  return codec == Codec::none ? "" : row_of(codec).suffix;
}

Codec codec_of_path(std::string_view path) {
  for (const CodecRow& row : table) {
    if (path.ends_with(row.suffix)) return row.codec;
  }
  return Codec::none;
}

std::string_view without_codec_suffix(std::string_view path) {
  return path.substr(0, path.size() - suffix_of(codec_of_path(path)).size());
}

Decoded decode(InputStream stored) {
  constexpr size_t longest_magic = 10;
  const Codec codec = codec_of_content(stored.peek(longest_magic));
  return {codec == Codec::none ? std::move(stored) : row_of(codec).decode(std::move(stored)),
          codec};
}

void CompressingSink::write(std::string_view bytes) {
  if (codec_ == Codec::none) return next_.write(bytes);
  const size_t round_size = 2 * row_of(codec_).frame_size * worker_count();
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
  const size_t frame_size = row_of(codec_).frame_size;
  std::vector<std::string> frames(
      std::max<size_t>(1, (pending_.size() + frame_size - 1) / frame_size));
  for_each_index(frames.size(), 1, [&](size_t i) {
    frames[i] = row_of(codec_).compress_frame(pending_.view().substr(i * frame_size, frame_size));
  });
  for (const std::string& frame : frames) next_.write(frame);
  pending_.truncate(0);
  wrote_frame_ = true;
}

}  // namespace profmill::io
