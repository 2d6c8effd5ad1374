#include "io/sink.h"

#include <string>
#include <vector>

namespace profmill::io {

void Sink::write_header_last(size_t /*header_size*/, const WriteBody& write_body) {
  struct Holder : Sink {
    void write(std::string_view bytes) override { pieces.emplace_back(bytes); }

    std::vector<std::string> pieces;
  } body;
  write(write_body(body).view());
  for (const std::string& piece : body.pieces) write(piece);
}

}  // namespace profmill::io
