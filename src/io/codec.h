#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/input_stream.h"
#include "io/sink.h"
#include "profmill/job.h"
#include "util/buffer.h"

namespace profmill::io {

/// The codec that a file starting with `start` uses.
Codec codec_of_content(std::string_view start);

/// The codec that the last suffix of `path` asks for.
Codec codec_of_path(std::string_view path);

/// ".zst" and the like; empty for `Codec::none`.
std::string_view suffix_of(Codec codec);

/// `path` without the suffix of a codec.
std::string_view without_codec_suffix(std::string_view path);

/// An input that is made of several files.
struct FolderInput {
  /// Within the folder.
  std::vector<std::string> paths;
  /// The plain bytes of one of them, which may be at most so many. Can be called once for each,
  /// from any thread. Throws Error without the path.
  std::function<Buffer(size_t file, uint64_t most_bytes)> read;
};

struct Decoded {
  InputStream stream;
  Codec codec = Codec::none;
  /// If it is set, the stream is empty.
  std::optional<FolderInput> folder;
};

/// The plain bytes of `stored`, whatever its codec. Reading them throws if the data is cut short
/// or damaged. Concatenated frames read as one, and zeros after a frame are skipped.
Decoded decode(InputStream stored);

/// Compresses on every core, as a series of frames that any decoder reads as one stream.
class CompressingSink : public Sink {
 public:
  CompressingSink(Codec codec, Sink& next) : codec_(codec), next_(next) {}

  void write(std::string_view bytes) override;
  void write_header_last(size_t header_size, const WriteBody& write_body) override;

  /// Writes the last frames.
  void finish();

 private:
  void write_frames();

  Codec codec_;
  Sink& next_;
  Buffer pending_;
  bool wrote_frame_ = false;
};

}  // namespace profmill::io
