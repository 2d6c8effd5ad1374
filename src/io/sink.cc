#include "io/sink.h"

#include <exception>
#include <optional>
#include <string>

#include "profmill/error.h"
#include "util/ordered_pipeline.h"

namespace profmill::io {

std::vector<uint64_t> write_in_order(size_t pieces,
                                     const std::function<void(size_t, Buffer&)>& encode,
                                     Sink& sink) {
  if (pieces == 0) return {};
  if (pieces == 1) {  // starting a pipeline would take longer than many small pieces do
    Buffer bytes;
    encode(0, bytes);
    sink.write(bytes.view());
    return {0};
  }
  struct Piece {
    size_t index = 0;
    Buffer bytes;
    std::exception_ptr error;
  };
  size_t next = 0;
  std::vector<uint64_t> starts;
  uint64_t written = 0;
  ordered_pipeline<Piece>(
      [&] { return next < pieces ? std::optional(Piece{.index = next++}) : std::nullopt; },
      [&](Piece& piece) {
        try {
          encode(piece.index, piece.bytes);
        } catch (const Error&) {
          piece.error = std::current_exception();
        }
      },
      [&](const Piece& piece) {
        if (piece.error) std::rethrow_exception(piece.error);
        sink.write(piece.bytes.view());
        starts.push_back(written);
        written += piece.bytes.size();
      });
  return starts;
}

void Sink::write_header_last(size_t /*header_size*/, const WriteBody& write_body) {
  struct Holder : Sink {
    void write(std::string_view bytes) override { pieces.emplace_back(bytes); }

    std::vector<std::string> pieces;
  } body;
  write(write_body(body).view());
  for (const std::string& piece : body.pieces) write(piece);
}

}  // namespace profmill::io
