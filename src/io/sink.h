#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "util/buffer.h"

namespace profmill::io {

/// Where bytes go. Throws Error if they cannot.
class Sink {
 public:
  /// Writes all that follows a header, and returns the header.
  using WriteBody = std::function<Buffer(Sink&)>;

  virtual ~Sink() = default;
  virtual void write(std::string_view bytes) = 0;

  /// Writes a whole file whose header, of `header_size` bytes, depends on the rest. A sink that
  /// cannot go back holds the rest in memory, and so gets nothing if `write_body` throws.
  virtual void write_header_last(size_t header_size, const WriteBody& write_body);
};

struct BufferSink : Sink {
  void write(std::string_view more) override { bytes.append(more); }

  Buffer bytes;
};

/// Counts the bytes, and passes them on if there is a next sink.
class CountingSink : public Sink {
 public:
  explicit CountingSink(Sink* next = nullptr) : next_(next) {}

  void write(std::string_view bytes) override {
    size_ += bytes.size();
    if (next_ != nullptr) next_->write(bytes);
  }

  uint64_t size() const { return size_; }

 private:
  Sink* next_;
  uint64_t size_ = 0;
};

/// Calls `encode(i, buffer)` for each i in [0, pieces) in parallel, and writes the buffers in
/// order. If several calls throw Error, the earliest piece's is the one rethrown. Returns where
/// each piece starts, counted from the first.
std::vector<uint64_t> write_in_order(size_t pieces,
                                     const std::function<void(size_t, Buffer&)>& encode,
                                     Sink& sink);

}  // namespace profmill::io
